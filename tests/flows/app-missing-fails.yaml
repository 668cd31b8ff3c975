appId: dev.tapgate.playground
---
- launchApp: dev.tapgate.absent
