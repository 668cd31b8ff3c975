# Only the corners' order counts, and among several it is the tree's order, not nearness.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Grid
- tapOn: {text: Cell, above: Middle}
- tapOn: {text: Cell, below: Middle}
- tapOn: {text: Cell, leftOf: Middle}
- tapOn: {text: Cell, rightOf: Middle}
