# A subflow's closing hook runs though it fails.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- runFlow:
    file: parts/hooked.yaml
    env:
      BREAK: true
- tapOn: Do nothing
