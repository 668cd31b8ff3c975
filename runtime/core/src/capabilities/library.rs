//! The `library` capability.

use async_trait::async_trait;
use tapgate_sandbox::Answer;
use tapgate_sandbox::wit::library::TextCapture;

use super::Capabilities;

#[async_trait]
impl tapgate_sandbox::Library for Capabilities {
    async fn keep_picture(&mut self) -> Answer<String> {
        Ok(self.keep_screenshot().await?.link)
    }

    async fn keep_text(&mut self, capture: TextCapture) -> Answer<String> {
        Ok(self.keep_text_capture(capture).await?.link)
    }
}
