appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: Anything
- inputRandomText:
    length: 5
- assertVisible: {id: random, text: "\\w{5}"}
- eraseText: 5
- inputRandomNumber
- assertVisible: {id: random, text: "\\d{1,8}"}
- eraseText: 8
- inputRandomEmail
- assertVisible: {id: random, text: ".+@.+\\..+"}
