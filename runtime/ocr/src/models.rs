//! Which files the models are, and where they are kept.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

use crate::Error;

/// A folder that holds both models.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Models {
    pub(crate) folder: PathBuf,
}

impl Models {
    /// Names a folder to use in place of the home's.
    pub const VARIABLE: &str = "TAPGATE_OCR_MODELS";
    pub const FILES: [ModelFile; 2] = [ModelFile::DETECTOR, ModelFile::RECOGNISER];

    /// Looks only at whether the files are there. Their content is checked when they are loaded.
    pub fn find(home: &Path) -> Option<Self> {
        Self::within(&Self::named_folder().unwrap_or_else(|| Self::home_folder(home)))
    }

    pub fn within(folder: &Path) -> Option<Self> {
        let is_whole = Self::FILES.iter().all(|file| folder.join(file.name).is_file());
        is_whole.then(|| Self { folder: folder.to_owned() })
    }

    pub fn named_folder() -> Option<PathBuf> {
        env::var_os(Self::VARIABLE).filter(|folder| !folder.is_empty()).map(PathBuf::from)
    }

    /// Where `tapgate ocr install` puts them.
    pub fn home_folder(home: &Path) -> PathBuf {
        home.join("ocr")
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Reads both files, and compares their digests.
    pub fn check(&self) -> Result<(), Error> {
        Self::FILES.into_iter().try_for_each(|file| self.read(file).map(drop))
    }

    pub(crate) fn read(&self, file: ModelFile) -> Result<Vec<u8>, Error> {
        file.read(&self.folder).map_err(|cause| Error::Model { path: self.folder.join(file.name), cause })
    }
}

/// One of PaddleOCR's PP-OCRv6 models, as RapidOCR publishes it.
#[derive(Clone, Copy, Debug)]
pub struct ModelFile {
    pub name: &'static str,
    /// Its folder on the hub.
    pub kind: &'static str,
    pub size: u64,
    pub sha256: &'static str,
}

impl ModelFile {
    pub(crate) const DETECTOR: Self = Self {
        name: "PP-OCRv6_det_small.onnx",
        kind: "det",
        size: 9_929_594,
        sha256: "090f04abcd9d9a7498bc4ebf677e4cb9bdce1fe4197ddb7e529f1ef44e1ff94f",
    };
    pub(crate) const RECOGNISER: Self = Self {
        name: "PP-OCRv6_rec_small.onnx",
        kind: "rec",
        size: 21_234_383,
        sha256: "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
    };

    /// The file's content, if it is the pinned one.
    pub fn read(&self, folder: &Path) -> io::Result<Vec<u8>> {
        let path = folder.join(self.name);
        let content = (fs::metadata(&path)?.len() == self.size).then(|| fs::read(&path)).transpose()?;
        let content = content.filter(|content| self.matches(content));
        content
            .ok_or_else(|| io::Error::other("it has the wrong digest, so it is damaged or is another model"))
    }

    pub fn matches(&self, content: &[u8]) -> bool {
        Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.sha256
    }
}
