appId: dev.tapgate.playground
onFlowComplete:
  - assertTrue: ${false}
  - tapOn: Save
---
- launchApp
- tapOn: Counter
- tapOn: Increase
