appId: dev.tapgate.playground
---
- launchApp
- openLink:
    link: https://example.com/page
    browser: true
- assertVisible: https://example.com/page
