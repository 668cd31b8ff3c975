appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- retry:
    maxRetries: 3
    commands:
      - tapOn: Increase
      - copyTextFrom:
          id: count
      - assertTrue: ${maestro.copiedText.endsWith('2')}
- retry:
    file: parts/press.yaml
    env:
      BUTTON: Save
