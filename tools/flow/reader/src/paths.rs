//! The host's paths as text with `/`, since a pack's own idea of a path is not that of Windows.

/// `written` as a flow at `path` means it, with no `.` or `..` left that can go.
pub fn beside(path: &str, written: &str) -> String {
    let is_absolute =
        written.starts_with('/') || written.get(1..3).is_some_and(|root| [":/", ":\\"].contains(&root));
    let folder = if is_absolute { "" } else { &path[..path.rfind('/').map_or(0, |slash| slash + 1)] };
    let (whole, mut names) = (format!("{folder}{written}").replace('\\', "/"), Vec::new());
    for (place, name) in whole.split('/').enumerate() {
        match name {
            // A share on Windows begins with two slashes.
            "" if place < 2 && names.iter().all(|name: &&str| name.is_empty()) => names.push(name),
            "" | "." => {}
            ".." if names.last().is_some_and(|last| !["", ".."].contains(last)) => drop(names.pop()),
            _ => names.push(name),
        }
    }
    names.join("/")
}

pub fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The name without its ending.
pub fn stem(path: &str) -> &str {
    name(path).rsplit_once('.').map_or(name(path), |(stem, _)| stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_starts_at_its_flow_unless_it_is_whole() {
        assert_eq!(beside("/suite/a/flow.yaml", "./../shared/in.yaml"), "/suite/shared/in.yaml");
        assert_eq!(beside("/suite/flow.yaml", "/other//x.js"), "/other/x.js");
        assert_eq!(beside("C:/suite/flow.yaml", r"..\x.js"), "C:/x.js");
        assert_eq!(beside("C:/suite/flow.yaml", r"D:\x.js"), "D:/x.js");
        assert_eq!(beside("flow.yaml", "../x.js"), "../x.js");
    }
}
