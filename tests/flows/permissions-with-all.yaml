# All comes first, wherever it is written.
appId: dev.tapgate.playground
---
- launchApp:
    permissions:
      microphone: allow
      all: deny
      notifications: ${'allow'}
      camera: unset
- tapOn: Phone
- assertVisible: "Granted: POST_NOTIFICATIONS RECORD_AUDIO"
