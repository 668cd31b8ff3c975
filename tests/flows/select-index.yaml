# From the top and then from the left, whatever the tree's order.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Grid
- tapOn: Cell
- tapOn: {text: Cell, index: 0}
- tapOn: {text: Cell, index: 4}
- tapOn: {text: Cell, index: -1}
- tapOn: {id: cell, index: "${8 / 2}"}
- assertNotVisible: {text: Cell, index: 8}
