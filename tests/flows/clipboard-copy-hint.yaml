# With no text, the hint is copied, or else the description.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- copyTextFrom:
    id: user
- assertTrue: ${maestro.copiedText == 'User name'}
- copyTextFrom: Navigate up
- assertTrue: ${maestro.copiedText == 'Navigate up'}
- copyTextFrom:
    id: toolbar
- assertTrue: ${maestro.copiedText === ''}
