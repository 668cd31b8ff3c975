# A subflow's own values beat those that it is given, and neither outlives it.
appId: dev.tapgate.playground
env:
  BUTTON: Decrease
---
- launchApp
- tapOn: Counter
- runFlow:
    file: parts/press.yaml
    env:
      BUTTON: Increase
      TIMES: 3
- assertTrue: ${BUTTON == 'Decrease' && typeof TIMES == 'undefined'}
- runFlow: parts/press.yaml
- assertVisible: "Count: 0"
