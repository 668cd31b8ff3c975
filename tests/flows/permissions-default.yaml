appId: dev.tapgate.playground
---
- launchApp:
    clearState: true
- tapOn: Phone
- assertVisible: "Granted: ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION CAMERA POST_NOTIFICATIONS READ_CONTACTS RECORD_AUDIO"
- assertVisible: "All files: on"
