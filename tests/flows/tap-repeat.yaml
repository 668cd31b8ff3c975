appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- tapOn: {text: Increase, repeat: 3, delay: 50}
- tapOn: {text: Decrease, repeat: 0, waitToSettleTimeoutMs: 200}
- assertVisible: "Count: 2"
