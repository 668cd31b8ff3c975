appId: dev.tapgate.playground
---
- launchApp
- tapOn: Draft
- tapOn: Delete
- assertVisible: Delete the draft?
- back
- assertVisible: Draft page
- action: back
- assertVisible: "Starts: .*"
