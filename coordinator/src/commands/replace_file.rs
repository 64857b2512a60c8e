//! Overwrites one of the user's source files.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use anyhow::{Context, Result};

/// Replaces a file atomically, and keeps its owner and permissions. A symbolic link is followed.
pub fn replace_file(path: &Path, contents: &[u8]) -> Result<()> {
    replace(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    let path = path.canonicalize()?;
    let metadata = path.metadata()?;
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(contents)?;
    // Only root may change the owner. Other users normally own the file already.
    let _ = fchown(&file, Some(metadata.uid()), Some(metadata.gid()));
    fs::set_permissions(&file, metadata.permissions())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
