appId: dev.tapgate.playground
---
- launchApp
- setDarkMode: disabled
- assertDarkMode
