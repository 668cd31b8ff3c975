# With no keyboard up, this is Back.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- hideKeyboard
- assertVisible: "Starts: .*"
