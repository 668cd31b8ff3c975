# The clipboard is the flow's own, not the phone's. Pasting an empty one does nothing.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: User name
- pasteText
- setClipboard: ${'ab'.repeat(2)}
- pasteText
- assertVisible: abab
- hideKeyboard
- back
- tapOn: Phone
- assertNotVisible: "Clipboard: abab"
