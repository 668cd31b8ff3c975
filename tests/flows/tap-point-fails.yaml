appId: dev.tapgate.playground
---
- launchApp
- tapOn: Pad
- tapOn: {point: "50%,101%"}
