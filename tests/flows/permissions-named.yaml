# Naming one leaves the others as they are. One that the app never asked for is no error.
appId: dev.tapgate.playground
---
- launchApp:
    clearState: true
    permissions:
      location: allow
      calendar: allow
      android.permission.CAMERA: allow
- tapOn: Phone
- assertVisible: "Granted: ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION CAMERA"
- setPermissions:
    permissions:
      contacts: allow
      android.permission.MANAGE_EXTERNAL_STORAGE: allow
- assertVisible: "Granted: .* CAMERA READ_CONTACTS"
- assertVisible: "All files: on"
