# A disabled control is found and tapped like any other.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: States
- tapOn: Send
- assertNotVisible: Chose Send
- tapOn: {text: Send, enabled: true}
- assertVisible: {text: Send, enabled: false}
