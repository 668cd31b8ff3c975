appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn:
    text: Absent
    optional: true
- assertTrue:
    condition: ${false}
    optional: true
- runFlow:
    optional: true
    commands:
      - tapOn: Increase
      - assertTrue: ${false}
      - tapOn: Decrease
- assertVisible: "Count: 1"
