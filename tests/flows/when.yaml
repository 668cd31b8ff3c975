appId: dev.tapgate.playground
name: Conditions of every kind
tags:
  - conditions
properties:
  owner: nobody
---
- launchApp
- tapOn: Counter
- runFlow:
    when: {platform: iOS}
    commands:
      - tapOn: Decrease
- runFlow:
    when: {platform: Android, visible: Increase, notVisible: Absent, true: "${2 > 1}"}
    commands:
      - tapOn: Increase
- runFlow:
    when: {true: "${UNSET}", visible: Increase}
    commands:
      - tapOn: Decrease
- runFlow:
    when: {visible: Absent}
    commands:
      - tapOn: Decrease
- assertVisible: "Count: 1"
