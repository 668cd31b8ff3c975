appId: dev.tapgate.playground
---
- launchApp
- tapOn: Cards
- scrollUntilVisible:
    element: Card 5
    direction: RIGHT
    timeout: 60000
- tapOn: Card 5
- scrollUntilVisible:
    element: Card 1
    direction: LEFT
    timeout: 60000
- tapOn: Card 1
