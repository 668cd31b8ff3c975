appId: dev.tapgate.playground
---
- launchApp
- tapOn: Pad
- swipe:
    from: Target
    direction: RIGHT
- assertVisible: Swipe 300,700 to 972,700
- swipe:
    from:
      id: target
      point: 10%,90%
    direction: DOWN
- assertVisible: Swipe 140,780 to 140,2160
