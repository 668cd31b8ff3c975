appId: dev.tapgate.playground
env:
  TIMES: 1
---
- repeat:
    times: ${TIMES}
    commands:
      - tapOn: ${BUTTON}
