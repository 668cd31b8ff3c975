# A second tap follows only one that changed nothing, and only when asked for.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn: Do nothing
- tapOn: {text: Increase, retryTapIfNoChange: true}
- tapOn: {text: Do nothing, retryTapIfNoChange: true}
