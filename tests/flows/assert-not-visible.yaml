appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- assertNotVisible: "Count: 1"
- tapOn: Increase
- assertNotVisible:
    text: "Count: 0"
    label: The old count is gone
- assertVisible:
    id: count
    text: "Count: 1"
