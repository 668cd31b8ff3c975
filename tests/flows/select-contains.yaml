appId: dev.tapgate.playground
---
- launchApp
- tapOn: Shop
- tapOn:
    containsChild: \$2.50
- tapOn:
    id: row
    containsDescendants:
      - Plum
      - id: add
- assertNotVisible:
    id: row
    containsChild: \$2.50
