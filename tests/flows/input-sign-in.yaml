# A field still answers to its hint once it has text. YAML's 007 is the number 7.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: User name
- inputText: Ada
- tapOn: PIN
- inputText: 1234
- assertNotVisible: "1234"
- tapOn: User name
- inputText: 007
- pressKey: Enter
- assertVisible: Hello, Ada.*7
