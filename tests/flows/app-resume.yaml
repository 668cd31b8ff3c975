appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn: Increase
- pressKey: Home
- assertNotVisible: Increase
- launchApp:
    stopApp: false
- assertVisible: "Count: 1"
