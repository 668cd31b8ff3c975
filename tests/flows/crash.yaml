appId: dev.tapgate.playground
---
- launchApp
- tapOn: Trouble
- tapOn: Crash
- assertNotVisible: Trouble page
