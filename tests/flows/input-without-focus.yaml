appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- inputText: lost
- eraseText: 2
- tapOn: Increase
