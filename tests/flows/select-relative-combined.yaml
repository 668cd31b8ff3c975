appId: dev.tapgate.playground
---
- launchApp
- tapOn: Grid
- tapOn: {text: Cell, below: Middle, leftOf: Middle}
- tapOn: {text: Cell, above: Middle, index: 1}
- tapOn:
    id: cell
    rightOf:
      text: Cell
      index: 1
    below:
      text: Middle
- assertNotVisible: {text: Cell, below: Star}
