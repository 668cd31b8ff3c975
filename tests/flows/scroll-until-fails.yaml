appId: dev.tapgate.playground
---
- launchApp
- tapOn: List
- scrollUntilVisible:
    element: Item 41
    timeout: 1500
