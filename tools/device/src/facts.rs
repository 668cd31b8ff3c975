//! What the phone is, and what state it is in.

use tapgate_host_api::host::hardware::{self, Metrics};
use tapgate_host_api::text::quoted;
use tapgate_host_api::{Phone, Reply, Result, host, tool};

/// Each fact, and the properties that may hold it.
const FACTS: [(&str, &[&str]); 9] = [
    ("Maker", &["ro.product.manufacturer"]),
    ("Model", &["ro.product.model"]),
    ("Android", &["ro.build.version.release"]),
    ("API level", &["ro.build.version.sdk"]),
    ("Build", &["ro.build.display.id", "ro.build.id"]),
    ("Security patch", &["ro.build.version.security_patch"]),
    ("ABIs", &["ro.product.cpu.abilist", "ro.product.cpu.abi"]),
    ("Language", &["persist.sys.locale", "ro.product.locale"]),
    ("Time zone", &["persist.sys.timezone"]),
];

/// Describe the phone: model, Android version, language, display, and whether it is on and locked.
#[tool(
    read,
    uses(info),
    unlisted,
    keywords = "manufacturer, os, sdk, api level, screen size, density, locale, about, screen resolution, \
                brand, hardware"
)]
fn device_info(_: &Phone) -> Result<Reply> {
    let properties = hardware::properties()?;
    let value = |wanted: &&str| properties.iter().find(|(name, value)| name == wanted && !value.is_empty());
    let fact = |(label, names): &(&str, &[&str])| {
        Some(format!("{label}: {}", quoted(&names.iter().find_map(value)?.1)))
    };
    let mut lines: Vec<String> = FACTS.iter().filter_map(fact).collect();

    let (metrics, display) = (hardware::get_display_metrics()?, hardware::display_state()?);
    let size =
        |Metrics { width, height, density }| format!("{width}x{height} device pixels at {density} dpi");
    lines.push(format!("Display: {}", size(metrics.effective)));
    if metrics.effective != metrics.physical {
        lines.push(format!("Physical display: {}", size(metrics.physical)));
    }
    lines.push(format!(
        "Screen: {}, {}, {}",
        if display.awake { "on" } else { "off" },
        if display.locked { "locked" } else { "unlocked" },
        if display.width > display.height { "landscape" } else { "portrait" },
    ));
    Ok(Reply::text(lines.join("\n")))
}

/// Read the battery's charge, health and temperature.
#[tool(read, uses(info), unlisted, keywords = "power, level, percent, charging")]
fn battery(_: &Phone) -> Result<Reply> {
    let Some(battery) = hardware::get_battery()? else {
        return Ok(Reply::text("This device has no battery."));
    };
    let facts = [
        Some(format!("{}%, {}", battery.percent, battery.status)),
        battery.charger.map(|charger| format!("on {charger} power")),
        Some(format!("health {}", battery.health)),
        battery.tenths_celsius.map(|tenths| format!("{:.1} °C", f64::from(tenths) / 10.0)),
        battery.millivolts.map(|millivolts| format!("{millivolts} mV")),
    ];
    Ok(Reply::text(facts.into_iter().flatten().collect::<Vec<_>>().join(", ")))
}

/// Name the app in front, with its activity and version.
#[tool(read, uses(info), unlisted, keywords = "current, top, active, running, package")]
fn foreground_app(_: &Phone) -> Result<Reply> {
    let Some(app) = host::info::foreground()? else {
        return Ok(Reply::text(
            "No app is in front. The screen may be off or locked, which `device_info` tells.",
        ));
    };
    let details = host::processes::details(&app.package)?;
    let facts = [
        Some(app.package),
        app.activity.map(|activity| format!("activity {activity}")),
        details
            .as_ref()
            .and_then(|app| app.version_name.as_deref())
            .map(|name| format!("version {}", quoted(name))),
        details.and_then(|app| app.version_code).map(|code| format!("version code {code}")),
    ];
    Ok(Reply::text(facts.into_iter().flatten().collect::<Vec<_>>().join(", ")))
}
