//! The page's files, which are part of the binary.

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../page", $path)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "/index.html",
    "/icon.svg",
    "/base.css",
    "/views.css",
    "/controls.js",
    "/dom.js",
    "/guards.js",
    "/hand.js",
    "/host.js",
    "/lesson.js",
    "/live.js",
    "/main.js",
    "/map.js",
    "/notices.js",
    "/screen.js",
    "/vendor/hooks.js",
    "/vendor/preact.js",
    "/views/activity.js",
    "/views/clients.js",
    "/views/learned.js",
    "/views/library.js",
    "/views/packs.js",
    "/views/permissions.js",
    "/views/phones.js",
    "/views/requests.js",
    "/views/servers.js",
    "/views/teaching.js",
];

/// Its type and its content.
pub(crate) fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let path = if path == "/" { "/index.html" } else { path };
    let (_, content) = FILES.iter().find(|(name, _)| *name == path)?;
    let kind = match path.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((kind, content))
}
