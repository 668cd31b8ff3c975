//! A wheel whose only script is the binary, so that no Python runs between a client and tapgate.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, bail};
use base64::prelude::*;
use sha2::{Digest, Sha256};

use super::archive::{Member, write_zip};
use super::{OLDEST_MACOS, VERSION};

pub fn write(
    folder: &Path,
    program: &Member,
    man_page: &Member,
    readme: &Member,
    licences: &[Member],
) -> Result<PathBuf> {
    let tag = format!("py3-none-{}", platform(OS, ARCH, &program.content)?);
    let (data, info) = (format!("tapgate-{VERSION}.data"), format!("tapgate-{VERSION}.dist-info"));
    let wheel = format!("Wheel-Version: 1.0\nGenerator: tapgate-xtask\nRoot-Is-Purelib: false\nTag: {tag}\n");
    let mut members = vec![
        program.inside(&format!("{data}/scripts")),
        man_page.inside(&format!("{data}/data/share")),
        Member::new("METADATA", metadata(readme, licences)?).inside(&info),
        Member::new("WHEEL", wheel).inside(&info),
    ];
    members.extend(licences.iter().map(|licence| licence.inside(&format!("{info}/licenses"))));
    let record = members.iter().map(record_line).collect::<String>() + &format!("{info}/RECORD,,\n");
    members.push(Member::new("RECORD", record).inside(&info));
    let path = folder.join(format!("tapgate-{VERSION}-{tag}.whl"));
    write_zip(&path, &members, SystemTime::now())?;
    Ok(path)
}

fn metadata(readme: &Member, licences: &[Member]) -> Result<String> {
    let files: String = licences.iter().map(|licence| format!("License-File: {}\n", licence.name)).collect();
    Ok(format!(
        "Metadata-Version: 2.4\nName: tapgate\nVersion: {VERSION}\n\
         Summary: Lets AI assistants operate Android phones over MCP, through sandboxed tools\n\
         License-Expression: {}\n{files}Description-Content-Type: text/markdown\n\n{}",
        env!("CARGO_PKG_LICENSE"),
        str::from_utf8(&readme.content)?
    ))
}

fn record_line(member: &Member) -> String {
    let digest = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&member.content));
    format!("{},sha256={digest},{}\n", member.name, member.content.len())
}

fn platform(system: &str, processor: &str, program: &[u8]) -> Result<String> {
    let macos = OLDEST_MACOS.replace('.', "_");
    Ok(match (system, processor) {
        ("linux", "x86_64" | "aarch64") => match newest_glibc(program) {
            Some(minor) => format!("manylinux_2_{minor}_{processor}"),
            None => format!("linux_{processor}"),
        },
        ("macos", "aarch64") => format!("macosx_{macos}_arm64"),
        ("macos", "x86_64") => format!("macosx_{macos}_x86_64"),
        ("windows", "x86_64") => "win_amd64".into(),
        ("windows", "aarch64") => "win_arm64".into(),
        _ => bail!("no wheel tag is known for {system} on {processor}; add one to xtask/src/dist/wheel.rs"),
    })
}

/// The N of the newest `GLIBC_2.N` among the symbol versions that the program asks for.
fn newest_glibc(program: &[u8]) -> Option<u32> {
    let versions = program.split(|byte| *byte == 0).filter_map(|name| name.strip_prefix(b"GLIBC_2."));
    versions.filter_map(|version| str::from_utf8(version).ok()?.split('.').next()?.parse().ok()).max()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linux_tag_promises_no_older_glibc_than_the_program_needs() {
        let tag = |program| platform("linux", "x86_64", program).unwrap();
        assert_eq!(tag(b"\0GLIBC_2.2.5\0GLIBC_2.34\0GLIBC_2.9\0GCC_4.2.0\0"), "manylinux_2_34_x86_64");
        assert_eq!(tag(b"\0static\0"), "linux_x86_64");
    }
}
