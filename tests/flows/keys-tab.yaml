# Maestro sends Android's space bar.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: User name
- pressKey: Tab
