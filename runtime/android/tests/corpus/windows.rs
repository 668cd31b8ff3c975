//! The window manager's list, as each version words it.

use tapgate_android::WindowList;

use super::{Corpus, identity, phone};

#[tokio::test]
async fn only_the_app_that_shows_is_listed_with_its_place() {
    let Some(corpus) = Corpus::find() else { return };
    for api in 26..=36 {
        let dump = corpus.command(&format!("dumpsys-window/windows-api{api}.txt"));
        let list = WindowList::new(phone([("dumpsys window", dump.into())]).await, &identity());
        let shown = list.shown().await.unwrap();
        let apps: Vec<_> = shown.iter().filter(|window| window.is_application).collect();
        let is_settings = apps.iter().all(|app| app.package == "com.android.settings" && app.frame.is_some());
        assert!(is_settings && !apps.is_empty() && shown.len() > apps.len(), "API {api}: {shown:#?}");
    }
}
