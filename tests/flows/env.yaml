appId: dev.tapgate.playground
env:
  PAGE: Counter
  STEPS: 2
  LABEL: ${PAGE + ' page'}
---
- launchApp
- tapOn: ${PAGE}
- assertTrue: ${STEPS + 1 === '21'}
- assertTrue: ${typeof UNSET == 'undefined'}
- tapOn: ${UNSET || 'Increase'}
- assertTrue: ${MAESTRO_FILENAME == 'env' && maestro.platform == 'android'}
- assertTrue: ${MAESTRO_SHARD_ID == 1 && MAESTRO_SHARD_INDEX == 0}
# The values of one block do not see each other.
- assertTrue: ${LABEL == 'undefined page'}
