appId: dev.tapgate.playground
---
- launchApp
- tapOn: Shop
- waitForAnimationToEnd
- takeScreenshot: shop
- assertScreenshot: shop
- takeScreenshot:
    path: pay
    cropOn:
      id: pay
- tapOn: Pay
- assertScreenshot:
    path: pay.png
    cropOn: Pay
    thresholdPercentage: 99
