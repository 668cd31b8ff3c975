appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- tapOn: User name
- inputText: \${kept} $5 ${1}-${2}
- assertVisible: '\$\{kept\} \$5 .*'
