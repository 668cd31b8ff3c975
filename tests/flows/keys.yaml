appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- pressKey: Volume Up
- pressKey: volume down
- pressKey: Escape
- pressKey: Remote Dpad Up
- pressKey: Remote Dpad Down
- pressKey: Remote Dpad Left
- pressKey: Remote Dpad Right
- pressKey: Remote Dpad Center
- pressKey: Remote Menu
- pressKey:
    key: BACK
- assertVisible: "Starts: .*"
