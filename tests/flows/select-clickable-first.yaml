# The heading comes first in the tree, and is passed over unless an index is given.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Shop
- tapOn: Add
- tapOn:
    text: Add
    index: 0
- tapOn: Pay
