appId: dev.tapgate.playground
---
- launchApp
- tapOn: Phone
- setAirplaneMode: enabled
- assertVisible: "Airplane mode: on"
- toggleAirplaneMode
- assertVisible: "Airplane mode: off"
- toggleAirplaneMode
- setAirplaneMode:
    value: disabled
- assertVisible: "Airplane mode: off"
