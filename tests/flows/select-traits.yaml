# Every view has the trait text, even with none.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Grid
- tapOn: {id: shape, traits: square}
- assertNotVisible: {text: Moon, traits: square}
- assertVisible: {text: Wide, traits: text}
- back
- tapOn: Texts
- tapOn: {traits: text long-text}
