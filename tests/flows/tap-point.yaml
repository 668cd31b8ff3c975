appId: dev.tapgate.playground
---
- launchApp
- tapOn: Pad
- tapOn: {point: "33%,67%"}
- assertVisible: Tap at 356,1608
- tapOn: {point: "700, 2000"}
- assertVisible: Tap at 700,2000
- tapOn:
    point: ${relativePoint(0.501, 0.5)}
- assertVisible: Tap at 550,1200
- longPressOn: {point: "50%,50%"}
- assertVisible: Hold at 540,1200
