appId: dev.tapgate.playground
---
- launchApp
- tapOn: Shop
- tapOn:
    below: Plum
    above: Pay
- tapOn:
    rightOf: Pear
