appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- extendedWaitUntil:
    notVisible: Increase
    timeout: 500
