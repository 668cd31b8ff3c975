//! What a test may do unasked. Only defaults give way: the owner's own rules, switches and blocks hold.

use tapgate_shared::manifest::Effect;

use crate::{Fact, Origin, PhoneUse, Subject};

/// The bundled tools that are free in the app under test, and in no other.
const IN_THE_APP: [&str; 3] = ["install_app", "clear_app", "grant_permission"];

/// These concern no app, and are free while one is under test.
const ON_THE_PHONE: [&str; 2] = ["add_media", "set_location"];

impl Subject<'_> {
    /// Whether the tool's default gives way, for a use with this effect.
    pub(crate) fn is_freed_by_test(&self, effect: Effect) -> bool {
        let Some(app) = self.under_test.filter(|_| *self.origin == Origin::Bundled) else { return false };
        let is_its_own = effect == Effect::Read || [Fact::Pending, Fact::Is(app)].contains(&self.app);
        let tool = self.tool.name.as_str();
        ON_THE_PHONE.contains(&tool) || (IN_THE_APP.contains(&tool) && is_its_own)
    }
}

impl PhoneUse<'_> {
    /// A store's payment sheet is another app's window, whichever app opened it.
    pub(crate) fn stays_in_app_under_test(&self) -> bool {
        let Some(app) = self.under_test.filter(|app| self.app == Some(Some(app))) else { return false };
        self.input.and_then(|(_, screen)| screen).is_none_or(|screen| screen.apps().all(|shown| shown == app))
    }
}
