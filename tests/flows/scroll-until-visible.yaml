appId: dev.tapgate.playground
---
- launchApp
- tapOn: List
- scrollUntilVisible:
    element: Item 2
- scrollUntilVisible:
    element:
      text: Item 18
    timeout: 60000
    visibilityPercentage: 50
    waitToSettleTimeoutMs: 500
- tapOn: Item 18
- scrollUntilVisible:
    element: Item 3
    direction: UP
    timeout: ${60 * 1000}
- tapOn: Item 3
