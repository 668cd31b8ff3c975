# A text also matches as it stands, and so does one that is no regular expression.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Texts
- tapOn: Price (USD)
- tapOn: 1+1=2
- tapOn: "[DRAFT"
- assertNotVisible: price (usd)
- tapOn: {text: a.c, index: 1}
