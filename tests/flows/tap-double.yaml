appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- doubleTapOn: Tap twice
- doubleTapOn:
    text: Increase
    delay: 400
- assertVisible: "Count: 2"
