# Each value as Maestro's engine words it.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- evalScript: ${output.list = [1, 2]}
- evalScript: ${console.log('the list has', output.list.length)}
- tapOn: User name
- inputText: ${6 / 2} ${1 / 4} ${null} ${output.unset} ${2 > 1} ${output.list.join('+')}
- tapOn: Submit
- assertTrue: ${json('[{"a":1}]')[0].a == 1}
- assertTrue: ${faker.name().firstName().length > 0}
