appId: dev.tapgate.playground
---
- launchApp
- tapOn: Trouble
- tapOn: Freeze
