# Only a blank, false, null, undefined and zero are false.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Counter
- assertTrue: ${1 + 1 == 2}
- assertTrue: ${'no'}
- assertTrue: ${NaN}
- assertTrue:
    condition: ${-1}
    label: A negative number is true
- tapOn: Increase
