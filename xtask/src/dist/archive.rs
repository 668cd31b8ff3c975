//! Writing files from memory into a zip or a tar.gz.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder};
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchiveWriter};

#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub content: Rc<[u8]>,
    pub is_program: bool,
}

impl Member {
    pub fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: content.into().into(), is_program: false }
    }

    pub fn named(&self, name: String) -> Self {
        Self { name, ..self.clone() }
    }

    pub fn inside(&self, folder: &str) -> Self {
        self.named(format!("{folder}/{}", self.name))
    }

    /// With the bit of a plain file, without which pip makes no script executable.
    fn mode(&self) -> u32 {
        if self.is_program { 0o100_755 } else { 0o100_644 }
    }
}

pub fn write_zip(path: &Path, members: &[Member], modified: SystemTime) -> Result<()> {
    let mut zip = ZipArchiveWriter::new(File::create(path)?);
    for member in members {
        let file = zip.new_file(member.name.as_str()).compression_method(CompressionMethod::DEFLATE);
        let file = file
            .unix_permissions(member.mode())
            .last_modified(UtcDateTime::from_unix(seconds(modified)?.try_into()?));
        let (mut entry, config) = file.start()?;
        let mut content = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        content.write_all(&member.content)?;
        let (encoder, descriptor) = content.finish()?;
        encoder.finish()?;
        entry.finish(descriptor)?;
    }
    zip.finish()?;
    Ok(())
}

pub fn write_tar(path: &Path, members: &[Member], modified: SystemTime) -> Result<()> {
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(path)?, Compression::default()));
    for member in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(member.content.len() as u64);
        header.set_mode(member.mode());
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(seconds(modified)?);
        tar.append_data(&mut header, &member.name, &*member.content)?;
    }
    tar.into_inner()?.finish()?;
    Ok(())
}

fn seconds(time: SystemTime) -> Result<u64> {
    Ok(time.duration_since(UNIX_EPOCH)?.as_secs())
}
