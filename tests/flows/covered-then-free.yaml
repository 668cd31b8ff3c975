appId: dev.tapgate.playground
---
- launchApp
- tapOn: Covered
- assertVisible: Beneath
- tapOn: Banner
- tapOn:
    text: Beneath
    waitUntilVisible: true
- assertVisible: Chose Beneath
