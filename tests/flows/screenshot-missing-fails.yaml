appId: dev.tapgate.playground
---
- launchApp
- assertScreenshot: never-taken
