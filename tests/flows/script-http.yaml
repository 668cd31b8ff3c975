appId: dev.tapgate.playground
---
- launchApp
- tapOn: Form
- runScript: parts/ask-server.js
- tapOn: User name
- inputText: ${output.answers}
- assertTrue: ${output.missing.status == 404 && !output.missing.ok}
