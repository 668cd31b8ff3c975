appId: dev.tapgate.playground
---
- launchApp
- tapOn: Phone
- travel:
    points:
      - 48.8578, 2.2951
      - 48.8606, 2.2976
    speed: 500
- assertVisible: "Location: 48.8606 2.2976"
