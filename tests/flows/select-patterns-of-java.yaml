appId: dev.tapgate.playground
---
- launchApp
- tapOn: Texts
- tapOn: (?!a\.c)a.c
- tapOn: \Q1+1\E=\d
- tapOn: \p{Alpha}++ \d(\d)(1)\2
- assertNotVisible: (?-i)ABC
- assertNotVisible: ^Two$
