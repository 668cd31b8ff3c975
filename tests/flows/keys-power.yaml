appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- pressKey: Lock
- pressKey: Power
- pressKey: Power
- tapOn: Increase
