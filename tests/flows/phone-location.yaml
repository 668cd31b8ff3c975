appId: dev.tapgate.playground
---
- launchApp
- tapOn: Phone
- setLocation:
    latitude: 52.3676
    longitude: 4.9041
- assertVisible: "Location: 52.3676 4.9041"
- setLocation:
    latitude: ${-30 - 3.5}
    longitude: "-70"
- assertVisible: "Location: -33.5000 -70.0000"
