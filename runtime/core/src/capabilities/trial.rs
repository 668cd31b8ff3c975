//! What the tool that runs a test needs of the host, and the `location` capability.

use async_trait::async_trait;
use serde_json::Value;
use tapgate_home::{Secrets, check_package};
use tapgate_sandbox::HostResult;
use tapgate_shared::manifest::Capability;

use super::Capabilities;
use crate::call::Place;
use crate::gate::{About, Intent};
use crate::policy::Fact;
use crate::session::{Note, TrialState};
use crate::{Effect, Error};

#[async_trait]
impl tapgate_sandbox::Trial for Capabilities {
    async fn begin(&mut self, package: String) -> HostResult<bool> {
        let about = About::App(check_package(&package)?);
        let phone = self.gate.reader(Capability::Tools, about).await?;
        let Some(trial) = self.own_trial() else { return Ok(false) };
        self.call.host.secrets.recall(&package).await;
        let is_under_test = trial.plan.under_test.contains(&package)
            || phone.info(async |info| info.package(&package).await).await?.is_some_and(|app| app.debuggable);
        Ok(is_under_test && trial.app.set(package).is_ok())
    }

    async fn is_free(&mut self, tool: String, package: String) -> HostResult<bool> {
        let device = self.gate.check_on_phone(Capability::Tools, Effect::Read).await?;
        let (tool, place) = (self.call.find_tool(&tool)?, Place::on(&device, Fact::Is(&package)));
        // On a copy, whose refusal is not this call's.
        let mut inner = self.call.inner();
        inner.callers.push(self.tool.clone());
        let askers = inner.check(&tool, None, place);
        Ok(askers.is_ok_and(|askers| inner.asking(&tool, &askers, Vec::new(), place).reasons.is_empty()))
    }

    async fn note(&mut self, entry: String, attachment: Vec<u8>) {
        if let Some(trial) = self.own_trial() {
            let mut entry = serde_json::from_str(&entry).unwrap_or_default();
            mask(&mut entry, &self.call.host.secrets);
            let entry = entry.to_string();
            // Whoever stops listening also cancels the call.
            let _ = trial.notes.send(Note { entry, attachment }).await;
        }
    }
}

#[async_trait]
impl tapgate_sandbox::Location for Capabilities {
    async fn set(&mut self, latitude: f64, longitude: f64) -> HostResult<()> {
        if !(-90.0..=90.0).contains(&latitude) || !(-180.0..=180.0).contains(&longitude) {
            return Err(Error::invalid(
                "Give a `latitude` from -90 to 90, and a `longitude` from -180 to 180.",
            )
            .into());
        }
        let intent =
            Intent::new(About::Phone, format!("tell every app that the phone is at {latitude}, {longitude}"));
        let phone = self.gate.writer(Capability::Location, &intent.like("set_location")).await?;
        Ok(phone.set_location(latitude, longitude).await?)
    }

    async fn reset(&mut self) -> HostResult<()> {
        // The truth needs nobody's yes.
        Ok(self
            .gate
            .writer(Capability::Location, &Intent::slight(About::Phone))
            .await?
            .reset_location()
            .await?)
    }
}

impl Capabilities {
    /// A tool that the test calls has no say in it.
    pub(super) fn own_trial(&self) -> Option<&TrialState> {
        self.call.session.trial.as_ref().filter(|_| self.call.callers.is_empty())
    }
}

fn mask(value: &mut Value, secrets: &Secrets) {
    match value {
        Value::String(text) => _ = secrets.mask(text),
        Value::Object(fields) => fields.values_mut().for_each(|value| mask(value, secrets)),
        _ => {}
    }
}
