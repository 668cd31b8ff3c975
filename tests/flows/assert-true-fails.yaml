appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn: Increase
- assertTrue: ${'0.0'}
- tapOn: Decrease
