//! The `device` pack: facts about the phone, its notifications and its settings.

mod facts;
mod location;
mod notifications;
mod settings;

tapgate_host_api::pack!(name: "device", tools: [
    facts::device_info,
    facts::battery,
    facts::foreground_app,
    notifications::notifications,
    notifications::wait_for_notification,
    notifications::open_notifications,
    settings::rotate,
    settings::keep_awake,
    settings::set_app_locale,
    settings::get_setting,
    settings::set_setting,
    location::set_location,
]);
