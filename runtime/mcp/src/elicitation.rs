//! A request for the owner's yes, as a prompt in their client.

use std::collections::VecDeque;

use parking_lot::Mutex;
use rmcp::model::{ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::json;
use tapgate_runtime::{Answer, Request, Session};

/// The ids of the latest requests whose prompt gave no answer.
static DISMISSED: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());
/// Several times as many requests as can wait at once.
const MOST_DISMISSED: usize = 256;

pub(crate) fn is_offered(context: &RequestContext<RoleServer>) -> bool {
    context
        .client_capabilities()
        .and_then(|capabilities| capabilities.elicitation)
        .is_some_and(|offer| offer.supports_form())
}

pub(crate) fn question(request: &Request) -> Result<ElicitRequest, ErrorData> {
    let mut schema = json!({
        "type": "object",
        "properties": {
            "allow": {"type": "boolean", "title": "Allow this", "description": "To refuse, send the form with this off"},
        },
        "required": ["allow"],
    });
    if request.message.is_some() {
        schema["properties"]["allow"]["title"] = "I am done with the phone".into();
    }
    if !request.only_once {
        let title = format!("Also allow {} for the rest of this session", request.tool);
        schema["properties"]["session"] = json!({"type": "boolean", "title": title, "default": false});
    }
    let requested_schema =
        serde_json::from_value(schema).map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    Ok(ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: format!("{request}."),
        requested_schema,
    }))
}

/// Only a form that was filled in speaks for the owner. Clients decline, cancel, fail and accept with nothing in it,
/// all without showing it, so then the request is left to the owner's other ways of answering.
pub(crate) fn pass_on(session: &Session, request: &str, result: Option<ElicitResult>) {
    let form =
        result.filter(|result| result.action == ElicitationAction::Accept).and_then(|result| result.content);
    let form = form.unwrap_or_default();
    match (form["allow"].as_bool(), form["session"] == true) {
        (Some(false), _) => session.answer_own(request, Answer::No),
        (Some(true), false) => session.answer_own(request, Answer::Once),
        (Some(true), true) => session.answer_own(request, Answer::Session),
        (None, _) => {
            let mut dismissed = DISMISSED.lock();
            dismissed.truncate(MOST_DISMISSED - 1);
            dismissed.push_front(request.into());
        }
    }
}

/// Such a request is not put again, or a client that declines by itself would never stop.
pub(crate) fn was_dismissed(request: &Request) -> bool {
    DISMISSED.lock().contains(&request.id)
}
