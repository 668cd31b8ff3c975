appId: dev.tapgate.playground
---
- launchApp
- tapOn: Pad
- tapOn: Target
- assertVisible: Tap at 300,700
- tapOn: {text: Target, point: "25%,75%"}
- assertVisible: Tap at 200,750
- tapOn: {id: target, point: "10,20"}
- assertVisible: Tap at 110,620
