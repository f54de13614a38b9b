//! Tells a provider that sleeps from one that works, however busy the machine is.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::service::SharedService;

const BETWEEN_LOOKS: Duration = Duration::from_millis(8);
/// Together they are shorter than the first pause of any client's backoff.
const LOOKS_FOR_A_NAP: usize = 5;

/// Watches one process, and all that it has started.
pub(crate) struct NapWatch<'w> {
    pub(crate) process: u32,
    pub(crate) service: &'w SharedService,
}

impl NapWatch<'_> {
    /// Ends once no thread has run for a while, and none has asked the stub for anything.
    ///
    /// The stub shares this thread, so it has served whatever was waiting before each look.
    pub(crate) async fn nap(&self) {
        let mut quiet_looks = 0;
        while quiet_looks < LOOKS_FOR_A_NAP {
            let heard = self.service.lock().requests_heard();
            sleep(BETWEEN_LOOKS).await;
            let is_quiet = heard == self.service.lock().requests_heard() && !is_busy(self.process);
            quiet_looks = if is_quiet { quiet_looks + 1 } else { 0 };
        }
    }

    /// Whether the stub gets a request within `longest`.
    pub(crate) async fn wakes_within(&self, longest: Duration) -> bool {
        let heard = self.service.lock().requests_heard();
        let end = Instant::now() + longest;
        while heard == self.service.lock().requests_heard() {
            if Instant::now() > end && !is_busy(self.process) {
                return false;
            }
            sleep(BETWEEN_LOOKS * 2).await;
        }
        true
    }
}

/// Whether some thread runs, waits for a core or waits for the disk.
fn is_busy(process: u32) -> bool {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let threads: Vec<PathBuf> = threads.map(|thread| thread.path()).collect();
    let read = |thread: &PathBuf, file| fs::read_to_string(thread.join(file)).unwrap_or_default();
    for thread in &threads {
        // The state follows the program's name, which is in parentheses.
        let status = read(thread, "stat");
        if status.rsplit(") ").next().is_some_and(|rest| rest.starts_with(['R', 'D'])) {
            return true;
        }
    }
    let children: String = threads.iter().map(|thread| read(thread, "children")).collect();
    children.split_whitespace().filter_map(|child| child.parse().ok()).any(is_busy)
}
