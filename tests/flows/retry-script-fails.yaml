# A script's error is not tried again.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- retry:
    maxRetries: 2
    commands:
      - tapOn: Increase
      - evalScript: ${JSON.parse('nonsense')}
