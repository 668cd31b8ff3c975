appId: dev.tapgate.playground
---
- launchApp
- tapOn: Late
- extendedWaitUntil:
    visible: Ready
    timeout: 60000
- takeScreenshot: late
- back
- assertVisible: Counter
- assertScreenshot: late
