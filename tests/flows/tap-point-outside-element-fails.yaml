appId: dev.tapgate.playground
---
- launchApp
- tapOn: Pad
- tapOn: {text: Target, point: "401,20"}
