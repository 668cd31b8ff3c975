appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- repeat:
    while:
      notVisible: "Count: 2"
    commands:
      - tapOn: Increase
