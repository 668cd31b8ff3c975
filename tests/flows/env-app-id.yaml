appId: ${APP}
env:
  APP: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- assertVisible: "Count: 0"
