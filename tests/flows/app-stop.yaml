appId: dev.tapgate.playground
---
- launchApp:
    clearState: true
- tapOn: Counter
- tapOn: Increase
- tapOn: Save
- stopApp
- assertNotVisible: Increase
- launchApp
- assertVisible: "Starts: 2"
- tapOn: Counter
- assertVisible: "Count: 0"
- assertVisible: "Saved: 1"
