//! A request for the owner's leave, as a prompt in their client.

use rmcp::model::{ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::json;
use tapgate_runtime::{Answer, Request};

pub(crate) fn is_offered(context: &RequestContext<RoleServer>) -> bool {
    context
        .client_capabilities()
        .and_then(|capabilities| capabilities.elicitation)
        .is_some_and(|offer| offer.supports_form())
}

pub(crate) fn question(request: &Request) -> Result<ElicitRequest, ErrorData> {
    let schema = json!({
        "type": "object",
        "properties": {
            "allow": {"type": "boolean", "title": "Allow this"},
            "session": {"type": "boolean", "title": format!("Also allow {} for the rest of this session", request.tool), "default": false},
        },
        "required": ["allow"],
    });
    let requested_schema =
        serde_json::from_value(schema).map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    Ok(ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!("{request}."),
        requested_schema,
    }))
}

/// Only an explicit true is a yes: some clients accept a prompt with nothing filled in.
pub(crate) fn answer(result: &ElicitResult) -> Answer {
    let is_true = |field: &str| result.content.as_ref().is_some_and(|content| content[field] == true);
    match (result.action == ElicitationAction::Accept && is_true("allow"), is_true("session")) {
        (false, _) => Answer::No,
        (true, false) => Answer::Once,
        (true, true) => Answer::Session,
    }
}
