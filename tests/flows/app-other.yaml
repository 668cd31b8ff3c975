appId: dev.tapgate.playground
---
- launchApp: dev.tapgate.signin
- assertVisible: Remember me
- stopApp: dev.tapgate.signin
- launchApp
- tapOn: Counter
