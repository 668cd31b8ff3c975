appId: dev.tapgate.playground
---
- launchApp:
    clearState: true
    clearKeychain: true
- tapOn: Counter
- tapOn: Increase
- tapOn: Save
- clearState
- clearKeychain
- launchApp
- assertVisible: "Starts: 1"
- tapOn: Counter
- assertVisible: "Saved: 0"
