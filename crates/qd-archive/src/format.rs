//! Versioned, checksummed files. This is the only module that knows bincode.

use std::path::Path;

use bincode::config::Config;
use serde::{Serialize, de::DeserializeOwned};

use crate::file::replace;
use crate::{Archive, FileError, FileFault, Tessellation};

/// A kind of stored file. Use it for checkpoints that hold more than an archive.
///
/// A file is the name, a zero byte, the version (4 bytes, little-endian), the value in bincode 2's
/// standard encoding, and the CRC-32 of all that (4 bytes, little-endian). bincode cannot read types
/// that use serde's `flatten`, `skip_serializing_if`, `tag` or `untagged`.
///
/// ```
/// let format = qd_archive::Format { name: "my-checkpoint", version: 1 };
/// let mut bytes = format.encode(&(7u32, "state"))?;
/// assert_eq!(format.decode::<(u32, String)>(&bytes)?.0, 7);
/// bytes[20] ^= 1;
/// assert!(matches!(format.decode::<(u32, String)>(&bytes), Err(qd_archive::FileFault::Damaged)));
/// # Ok::<(), qd_archive::FileFault>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// What the file starts with.
    pub name: &'static str,
    /// Raise it whenever the stored type changes.
    pub version: u32,
}

/// The limit keeps a length that was misread from asking for all memory.
fn config() -> impl Config {
    bincode::config::standard()
        .with_limit::<{ if usize::BITS < 64 { usize::MAX / 2 } else { (1u64 << 34) as usize } }>()
}

fn wrong_contents(reason: impl ToString) -> FileFault {
    FileFault::WrongContents { reason: reason.to_string() }
}

impl Format {
    /// What [`Archive::save`] writes.
    pub const ARCHIVE: Self = Self { name: "qd-archive", version: 1 };

    /// The bytes of a file that holds `value`.
    ///
    /// # Errors
    /// If bincode cannot write the type.
    pub fn encode(self, value: &impl Serialize) -> Result<Vec<u8>, FileFault> {
        let mut bytes = [self.name.as_bytes(), &[0], &self.version.to_le_bytes()].concat();
        bincode::serde::encode_into_std_write(value, &mut bytes, config())
            .map_err(wrong_contents)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// The value in the bytes of a file, of up to 16 GB.
    ///
    /// # Errors
    /// If they are of another format, version or type, or are damaged.
    pub fn decode<V: DeserializeOwned>(self, bytes: &[u8]) -> Result<V, FileFault> {
        let name = [self.name.as_bytes(), &[0]].concat();
        if bytes.iter().zip(&name).any(|(found, expected)| found != expected) {
            return Err(FileFault::WrongFormat { expected: self.name });
        }
        let checked = bytes
            .split_last_chunk()
            .filter(|(rest, sum)| crc32fast::hash(rest).to_le_bytes() == **sum);
        let (version, payload) = checked
            .and_then(|(rest, _)| rest.get(name.len()..)?.split_first_chunk())
            .ok_or(FileFault::Damaged)?;
        if *version != self.version.to_le_bytes() {
            return Err(FileFault::WrongVersion {
                found: u32::from_le_bytes(*version),
                known: self.version,
            });
        }
        let (value, used) =
            bincode::serde::decode_from_slice(payload, config()).map_err(wrong_contents)?;
        if used == payload.len() { Ok(value) } else { Err(wrong_contents("bytes are left over")) }
    }

    /// Writes `value` to a file. A failure or a crash leaves the old file as it was.
    ///
    /// # Errors
    /// If the file cannot be written, or its bytes do not read back as a `V`.
    pub fn save<V: Serialize + DeserializeOwned>(
        self,
        value: &V,
        path: impl AsRef<Path>,
    ) -> Result<(), FileError> {
        replace(path.as_ref(), || {
            let bytes =
                self.encode(value).and_then(|bytes| self.decode::<V>(&bytes).map(|_| bytes));
            bytes.map_err(|fault| match fault {
                FileFault::WrongContents { reason } => FileFault::Unstorable { reason },
                other => other,
            })
        })
    }

    /// Reads the value in a file.
    ///
    /// # Errors
    /// If the file cannot be read or [decoded](Self::decode).
    pub fn load<V: DeserializeOwned>(self, path: impl AsRef<Path>) -> Result<V, FileError> {
        let read = std::fs::read(&path).map_err(FileFault::from);
        read.and_then(|bytes| self.decode(&bytes)).map_err(|fault| fault.at(path.as_ref()))
    }
}

impl<S, T: Tessellation> Archive<S, T> {
    /// Writes it to a versioned, checksummed file. A failure or a crash leaves the old file as it was.
    ///
    /// A solution type of your own derives serde's `Serialize` and `Deserialize`.
    ///
    /// # Errors
    /// If the file cannot be written, or would not load: see [`Format`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError>
    where
        Self: Serialize + DeserializeOwned,
    {
        Format::ARCHIVE.save(self, path)
    }

    /// Reads what [`save`](Self::save) wrote. Ask for the types that were saved: the file does not name
    /// them, and one with the same encoding would be read without complaint.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or is of another format, version or type.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError>
    where
        Self: DeserializeOwned,
    {
        Format::ARCHIVE.load(path)
    }
}
