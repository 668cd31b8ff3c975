appId: dev.tapgate.playground
---
- launchApp
- tapOn: Late
- tapOn: Ready
- assertVisible: Chose Ready
