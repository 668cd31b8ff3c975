//! Following one `tools/call`: its progress, its requests to the owner, and its turning into a job.

use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::LazyLock;

use futures::FutureExt;
use futures::future::{BoxFuture, OptionFuture};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ClientResult, ElicitResult, InputRequest, InputRequiredResult,
    ProgressNotificationParam, ProtocolVersion, ServerRequest,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use tapgate_runtime::{Arguments, JOB_AFTER, Progress, Running, Runtime, Session, Turn};
use tokio::time::{Instant, sleep_until};

use crate::{content, elicitation};

/// The key of the one question in a round of the newer era.
const QUESTION: &str = "leave";

/// `trusts_prompts` says whether the client's prompt may answer for the owner.
pub(crate) async fn call(
    session: &Session,
    trusts_prompts: fn(&Runtime) -> bool,
    request: CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Result<CallToolResponse, ErrorData> {
    let elicits = elicitation::is_offered(context) && trusts_prompts(session.runtime());
    let is_stateless =
        context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28);
    let mut running = match request.request_state {
        Some(state) => {
            let answer = request
                .input_responses
                .and_then(|responses| ElicitResult::deserialize(responses.get(QUESTION)?).ok());
            resume(session, &state, answer.filter(|_| elicits))?
        }
        None => session.begin(&request.name, request.arguments.unwrap_or_default()),
    };
    let mut deadline = Instant::now() + JOB_AFTER;
    let mut prompt: Option<BoxFuture<(String, Option<ElicitResult>)>> = None;
    let mut reported = f64::MIN;
    loop {
        tokio::select! {
            biased;
            turn = running.next() => match turn {
                Turn::Finished(reply) => return Ok(content::result_so_far(reply, running.unfinished_job()).into()),
                Turn::Progress(progress) => report(context, progress, &mut reported).await,
                Turn::Asks(request) if elicitation::was_dismissed(&request) => prompt = None,
                Turn::Asks(request) if elicits && is_stateless => {
                    // That era's server cannot ask: the call goes on as a job, and the client comes back with the answer.
                    let question = [(QUESTION.into(), InputRequest::Elicitation(elicitation::question(&request)?))];
                    let state = request_state(&running.into_job().0, &keyed_hash(&request.id));
                    return Ok(InputRequiredResult::new(Some(question.into()), Some(state)).into());
                }
                Turn::Asks(request) if elicits => {
                    let asking = context.peer.send_request(ServerRequest::ElicitRequest(elicitation::question(&request)?));
                    let answer = |result| if let Ok(ClientResult::ElicitResult(result)) = result { Some(result) } else { None };
                    prompt = Some(asking.map(move |result| (request.id, answer(result))).boxed());
                }
                Turn::Asks(_) | Turn::Answered => prompt = None,
            },
            Some((id, answer)) = OptionFuture::from(prompt.as_mut()) => {
                prompt = None;
                deadline = Instant::now() + JOB_AFTER;
                elicitation::pass_on(session, &id, answer);
            }
            // A client that shows a prompt is waiting for its user, and would drop the prompt with the call.
            () = sleep_until(deadline), if prompt.is_none() => {
                let (job, reply) = running.into_job();
                return Ok(content::result_so_far(reply, Some(job)).into());
            }
        }
    }
}

/// Passes on the answer, and waits for the job that asked. The tool itself is never run again.
fn resume(session: &Session, state: &str, result: Option<ElicitResult>) -> Result<Running, ErrorData> {
    let mut parts = state.split(' ');
    let (job, request) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    if state != request_state(job, request) {
        let message =
            "`requestState` is not one that this host gave. Send it back unchanged, or leave it out.";
        return Err(ErrorData::invalid_params(message, None));
    }
    let waiting = session.runtime().requests().into_iter().find(|waiting| keyed_hash(&waiting.id) == request);
    if let Some(waiting) = waiting.filter(|_| result.is_some()) {
        elicitation::pass_on(session, &waiting.id, result);
    }
    Ok(session.begin("job", Arguments::from_iter([("id".into(), job.into())])))
}

/// Ends in a keyed hash, so that an altered one is refused. It grants nothing: a session answers only its own requests.
/// The request is named by a hash too, since a model that saw its id could answer it from a shell.
fn request_state(job: &str, request: &str) -> String {
    format!("{job} {request} {}", keyed_hash((job, request)))
}

fn keyed_hash(value: impl Hash) -> String {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    format!("{:x}", KEY.hash_one(value))
}

async fn report(context: &RequestContext<RoleServer>, progress: Progress, reported: &mut f64) {
    // The protocol wants the number to grow with every notification.
    let Some(token) = context.meta.get_progress_token().filter(|_| progress.done > *reported) else { return };
    *reported = progress.done;
    let mut notification = ProgressNotificationParam::new(token, progress.done);
    (notification.total, notification.message) =
        (progress.total, Some(progress.message).filter(|message| !message.is_empty()));
    if let Err(error) = context.peer.notify_progress(notification).await {
        tracing::debug!("progress was not delivered: {error}");
    }
}
