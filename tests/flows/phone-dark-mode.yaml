appId: dev.tapgate.playground
---
- launchApp
- tapOn: Phone
- setDarkMode: enabled
- assertDarkMode
- assertVisible: "Dark mode: on"
- toggleDarkMode
- assertLightMode
