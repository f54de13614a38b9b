//! The file in the root module that holds a run's `moved` blocks, for as long as one plan takes.
//!
//! A saved plan has a copy of the program, and so applies without the file.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use schema_judge::Move;
use schema_plugin::folder::Watched;

const NAME: &str = "schema-proxy-moves.tf";
const HEADING: &str = "# `schema-proxy run` writes this file for one plan, and then removes it.\n";
const PAUSE: Duration = Duration::from_millis(100);

/// The project's folder, as one plan is to see it.
pub(super) struct PlanningFolder {
    /// It goes before the lock does.
    _file: Option<Watched>,
    _lock: File,
}

impl PlanningFolder {
    /// Waits until no other run has moves in `folder`, and puts these there.
    pub(super) async fn with(folder: &Path, moves: &[Move]) -> io::Result<PlanningFolder> {
        let lock = File::open(folder)?;
        // A file system that has no locks gives another error, and must do without.
        let try_lock = || if moves.is_empty() { lock.try_lock_shared() } else { lock.try_lock() };
        while let Err(TryLockError::WouldBlock) = try_lock() {
            tokio::time::sleep(PAUSE).await;
        }
        let path = folder.join(NAME);
        // Only a machine that went down leaves one behind.
        if fs::read_to_string(&path).is_ok_and(|text| text.starts_with(HEADING)) {
            _ = fs::remove_file(&path);
        }
        if moves.is_empty() {
            return Ok(PlanningFolder { _file: None, _lock: lock });
        }
        let mut file = File::create_new(&path)?;
        let watched = Watched::at(&path)?;
        let blocks: Vec<_> = moves.iter().map(Move::as_block).collect();
        writeln!(file, "{HEADING}{}", blocks.join("\n"))?;
        Ok(PlanningFolder { _file: Some(watched), _lock: lock })
    }
}
