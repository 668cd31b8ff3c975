# Android kills only an app in the background, and brings it back on the same page.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn: Increase
- killApp
- assertVisible: "Count: 1"
- pressKey: Home
- killApp: dev.tapgate.playground
- launchApp:
    stopApp: false
- assertVisible: "Count: 0"
