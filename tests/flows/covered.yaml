# The first touch lands on the banner.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Covered
- tapOn: Beneath
- assertNotVisible: Banner
