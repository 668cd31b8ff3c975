appId: dev.tapgate.playground
---
- launchApp
- tapOn: Shop
- tapOn:
    text: Add
    childOf:
      id: row
      index: 1
- tapOn:
    id: price
    childOf:
      id: details
      childOf:
        id: row
        text: Plum
- assertNotVisible:
    text: Pay
    childOf:
      id: goods
