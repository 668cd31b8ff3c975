appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- repeat:
    times: ${1 + 1}
    commands:
      - tapOn: Increase
- repeat:
    times: 0
    commands:
      - tapOn: Decrease
- repeat:
    times: 1.9
    commands:
      - tapOn: Save
- assertVisible: "Count: 2"
