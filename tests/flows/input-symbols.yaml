appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: User name
- inputText: a%sb; 'c' & `d` <e> \f
- tapOn: Anything
- tapOn: User name
- inputText: 你好 🙂 ß
- assertVisible: .*f你好 🙂 ß
