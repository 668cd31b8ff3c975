appId: dev.tapgate.playground
---
- launchApp
- tapOn: Grid
- tapOn: {width: 210, height: 200}
- tapOn: {id: shape, width: 415, tolerance: 5}
- assertNotVisible: {id: shape, width: 414, tolerance: 5}
- tapOn: {height: 160, index: 2}
