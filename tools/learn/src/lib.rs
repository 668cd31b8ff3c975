//! The `learn` pack: a guide to the phone, notes, a map of its screens, and routines.
//!
//! What judges a screen or finds a way calls no capability, so it is tested natively.

mod blocked;
mod control;
mod counts;
mod destination;
mod dialogs;
mod evidence;
mod guide;
mod live;
mod map;
mod moves;
mod notes;
mod observer;
mod offer;
mod owner;
mod parameters;
mod recording;
mod replay;
mod routine;
mod steps;
mod store;
#[cfg(test)]
mod tests;
mod travel;

tapgate_host_api::pack! {
    name: "learn",
    tools: [guide::guide, notes::remember, live::go_to, recording::save_routine, live::run_routine],
    prompts: [guide::device_guide, guide::learn_app],
    resources: [guide::guide_to_device, guide::guide_to_app],
    observer: observer::watch,
    owner_tools: [
        owner::export_entries,
        owner::import_entries,
        owner::forget,
        owner::sign_screen,
        owner::group_screens,
        owner::take_step,
    ],
}
