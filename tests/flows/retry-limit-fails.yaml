# Three is the most, so it runs four times.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- retry:
    maxRetries: 9
    commands:
      - tapOn: Increase
      - assertTrue: ${false}
