appId: dev.tapgate.playground
onFlowStart:
  - launchApp
  - tapOn: Counter
  - assertTrue: ${null}
onFlowComplete:
  - tapOn: Save
---
- tapOn: Increase
