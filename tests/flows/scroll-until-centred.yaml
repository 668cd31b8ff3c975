appId: dev.tapgate.playground
---
- launchApp
- tapOn: List
- scrollUntilVisible:
    element: Item 10
    centerElement: true
    speed: 80
- tapOn:
    point: 50%,50%
