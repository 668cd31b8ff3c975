# With no count, fifty characters go.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: User name
- inputText: ${'é'.repeat(53)}
- eraseText
- assertVisible: ééé
