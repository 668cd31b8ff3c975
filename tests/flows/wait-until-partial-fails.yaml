# A pattern must match the whole text.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- extendedWaitUntil:
    visible: Count
    timeout: 500
