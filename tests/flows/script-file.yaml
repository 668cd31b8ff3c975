appId: dev.tapgate.playground
---
- launchApp
- tapOn: Shop
- runScript:
    file: parts/cheapest.js
    env:
      LIMIT: 2
- assertTrue: ${typeof LIMIT == 'undefined' && typeof goods == 'undefined'}
- assertTrue: ${output.shop.names.length == 2}
- tapOn:
    text: Add
    childOf:
      id: row
      text: ${output.shop.names[1]}
- runScript:
    file: parts/cheapest.js
    when:
      true: ${false}
    env:
      LIMIT: 0
- assertTrue: ${output.shop.names.length == 2}
