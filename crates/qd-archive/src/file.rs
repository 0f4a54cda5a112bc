//! Writing a file whole or not at all, and what can go wrong with one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Why a file could not be written or read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// What went wrong.
    pub fault: FileFault,
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum FileFault {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("not a {expected} file")]
    WrongFormat { expected: &'static str },
    #[error("the file has format version {found}, but this program reads version {known}")]
    WrongVersion { found: u32, known: u32 },
    #[error("the file is damaged or cut short: its checksum does not match")]
    Damaged,
    #[error("the file is intact, but holds another type than the one asked for ({reason})")]
    WrongContents { reason: String },
    #[error(
        "the value would not read back ({reason}); serde's flatten, skip_serializing_if, tag and untagged cannot be stored"
    )]
    Unstorable { reason: String },
    #[error("the solutions differ in length ({first} and {other}), so they do not form a table")]
    RaggedSolutions { first: usize, other: usize },
}

impl FileFault {
    pub(crate) fn at(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), fault: self }
    }
}

/// Replaces the file at `path` with what `contents` makes. A failure or a crash leaves the old one.
/// A symbolic link is followed, and a device or a pipe is written to.
pub(crate) fn replace(
    path: &Path,
    contents: impl FnOnce() -> Result<Vec<u8>, FileFault>,
) -> Result<(), FileError> {
    let write = || {
        let bytes = contents()?;
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if target.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Ok(std::fs::write(path, bytes)?);
        }
        let mut file = atomic_write_file::AtomicWriteFile::open(target)?;
        file.write_all(&bytes)?;
        Ok(file.commit()?)
    };
    write().map_err(|fault: FileFault| fault.at(path))
}
