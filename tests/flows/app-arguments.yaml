appId: dev.tapgate.playground
---
- launchApp:
    arguments:
      name: Ada O'Neil
      flag: true
      count: 3
      big: 5000000000
      ratio: 2.5
      quoted: "7"
      computed: ${1 + 2}
- tapOn: Intent
- assertVisible: name is the string Ada O'Neil
- assertVisible: flag is the boolean true
- assertVisible: count is the int 3
- assertVisible: big is the long 5000000000
- assertVisible: ratio is the double 2.5
- assertVisible: quoted is the string 7
- assertVisible: computed is the string 3
