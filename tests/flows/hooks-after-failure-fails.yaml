appId: dev.tapgate.playground
onFlowComplete:
  - tapOn: Save
---
- launchApp
- tapOn: Counter
- assertTrue: ${false}
- tapOn: Increase
