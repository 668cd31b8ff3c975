appId: dev.tapgate.playground
---
- addMedia:
    - parts/dot.png
    - ./parts/dot.gif
- launchApp
- tapOn: Phone
- assertVisible: "Media: dot.gif dot.png"
