appId: dev.tapgate.playground
---
- launchApp
- startRecording: recording
- tapOn: Counter
- tapOn: Increase
- stopRecording
