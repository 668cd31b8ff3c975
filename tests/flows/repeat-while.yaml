# With both, whichever ends first ends the loop.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- evalScript: ${output.rounds = 0}
- repeat:
    times: 5
    while:
      true: ${output.rounds < 2}
    commands:
      - tapOn: Increase
      - evalScript: ${output.rounds++}
- repeat:
    times: 1
    while:
      visible: Decrease
    commands:
      - tapOn: Decrease
- assertVisible: "Count: 1"
