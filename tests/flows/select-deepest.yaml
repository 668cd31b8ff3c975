# The row is described as Pear too, and its name is the deeper match.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Shop
- copyTextFrom:
    text: Pear
    index: 0
- assertNotVisible:
    text: Pear
    index: 1
- tapOn:
    text: Pear
    point: 90%,50%
