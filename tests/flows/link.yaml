appId: dev.tapgate.playground
---
- stopApp
- openLink: playground://intent?a=1&b=two%20words
- assertVisible: "Link: playground://intent?a=1&b=two%20words"
- openLink:
    link: playground://${'counter'}
    autoVerify: true
- tapOn: Increase
