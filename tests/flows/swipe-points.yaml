appId: dev.tapgate.playground
---
- launchApp
- tapOn: Pad
- swipe:
    start: 900, 2000
    end: 200, 1900
- assertVisible: Swipe 900,2000 to 200,1900
- swipe:
    start: 33%, 80%
    end: 33%, 41%
    duration: 100
- assertVisible: Swipe 356,1920 to 356,984
