appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn: Save
- assertVisible: Count saved
