appId: dev.tapgate.playground
---
- launchApp
- tapOn: Late
- extendedWaitUntil:
    notVisible: Loading
    visible: Late page
    timeout: 60000
- waitForAnimationToEnd:
    timeout: 500
- tapOn: {point: "540,660"}
