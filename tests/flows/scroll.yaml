appId: dev.tapgate.playground
---
- launchApp
- tapOn: List
- scroll
- assertNotVisible: Item 1
- tapOn:
    id: item
    index: 1
- action: scroll
- tapOn:
    id: item
    index: -1
