appId: dev.tapgate.playground
---
- launchApp
- clearState
- openLink: playground://phone
- assertVisible: "Granted: none"
- assertVisible: "All files: off"
