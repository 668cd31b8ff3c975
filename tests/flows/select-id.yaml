appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn:
    id: increase
- tapOn:
    id: dev.tapgate.playground:id/decrease
- tapOn:
    id: .*:id/SA.E
- assertNotVisible:
    id: crease
- assertNotVisible:
    id: increase
    text: Decrease
