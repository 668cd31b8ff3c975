//! The `secrets` interface of the `screen` capability, which gives names and never values.

use async_trait::async_trait;
use tapgate_sandbox::HostResult;
use tapgate_sandbox::wit::screen::{Node, Traits};

use super::Capabilities;

#[async_trait]
impl tapgate_sandbox::Secrets for Capabilities {
    async fn fitting(&mut self) -> HostResult<Vec<String>> {
        // Only a call that the gate has let see the screen has one.
        let screen = self.read_last()?;
        let is_apps_password = |node: &Node| {
            node.traits.contains(Traits::PASSWORD)
                && screen.app_in_front() == Some(&screen.windows[node.window as usize].package)
        };
        let app = screen.app_in_front().filter(|_| screen.nodes.iter().any(is_apps_password));
        let tables = self.call.host.store.tables();
        let fitting = tables.secrets.iter().filter(|(_, secret)| app == Some(&secret.app));
        Ok(fitting.map(|(name, _)| name.clone()).collect())
    }
}
