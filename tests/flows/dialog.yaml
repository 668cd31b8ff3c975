# The page's own Delete is out of the tree while the dialog is up.
appId: dev.tapgate.playground
---
- launchApp
- tapOn: Draft
- tapOn: Delete
- assertVisible: Cancel
- assertNotVisible: Draft page
- tapOn: Delete
- assertVisible: Chose Delete for good
