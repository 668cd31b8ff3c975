appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn: Hold me
- longPressOn: Hold me
- assertVisible: "Long presses: 1"
