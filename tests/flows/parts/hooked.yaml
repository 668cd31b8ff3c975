appId: dev.tapgate.playground
onFlowStart:
  - tapOn: Increase
onFlowComplete:
  - tapOn: Decrease
---
- assertTrue: ${!BREAK}
- tapOn: Hold me
