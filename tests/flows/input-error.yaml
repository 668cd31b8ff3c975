# A field's error is text too.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: Submit
- tapOn: A name is required
- assertVisible:
    id: user
    focused: true
