# Nothing shortens the wait of a plain assertion.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- assertVisible: "Count: 1"
- tapOn: Increase
