appId: dev.tapgate.playground
---
- launchApp
- assertScreenshot:
    path: parts/dot.png
    thresholdPercentage: 0
