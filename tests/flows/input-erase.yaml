appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: User name
- inputText: Lovelace
- eraseText: 4
- assertVisible: Love
- pressKey: Backspace
- assertVisible: Lov
- eraseText
- inputText:
    text: Ada
    label: Type a new name
- assertVisible: Ada
