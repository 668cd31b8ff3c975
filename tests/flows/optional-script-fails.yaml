# A script's error is not one that optional forgives.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- evalScript:
    script: ${null.field}
    optional: true
- tapOn: Increase
