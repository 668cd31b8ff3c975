appId: dev.tapgate.playground
onFlowStart:
  - launchApp
  - tapOn: Counter
  - evalScript: ${output.ready = true}
onFlowComplete:
  - tapOn: Save
---
- assertTrue: ${output.ready}
- runFlow: parts/hooked.yaml
- assertVisible: "Count: 0"
