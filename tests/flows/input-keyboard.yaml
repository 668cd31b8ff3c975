appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: User name
- assertNotVisible: Help
- hideKeyboard
- tapOn: Help
- assertVisible: Chose Help
