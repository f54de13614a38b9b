//! Holds back a plan's rendering until it is known not to be superseded. What comes before it, such
//! as progress and prompts, is passed on at once.

use std::io;
use std::process::ExitStatus;

use tokio::io::AsyncReadExt;
use tokio::process::Child;

use super::child::print;

/// What the first line of a rendering has, as text or under `-json`. Where an engine words that
/// otherwise, nothing is held back.
const OPENINGS: &[&str] = &[
    " used the selected providers to generate",
    " will perform the following actions",
    "Objects have changed outside of ",
    r#""type":"resource_drift""#,
    r#""type":"planned_change""#,
    r#""type":"change_summary""#,
    r#""type":"diagnostic""#,
];
const READ_AT_ONCE: usize = 1 << 16;

/// What becomes of the output before the rendering.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Progress {
    Shown,
    /// A log under `-json` has one start, so that of a later plan is left out.
    Dropped,
}

/// Waits for a plan whose output is piped, and gives what it has held back of that.
pub(super) async fn hold(
    mut child: Child,
    progress: Progress,
) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut held = Vec::new();
    if let Some(mut output) = child.stdout.take() {
        let mut piece = vec![0; READ_AT_ONCE];
        while held.is_empty() {
            let length = output.read(&mut piece).await?;
            if length == 0 {
                break;
            }
            let (before, rendering) =
                piece[..length].split_at(start_of_rendering(&piece[..length]));
            if progress == Progress::Shown {
                print(before.to_vec()).await;
            }
            held.extend(rendering);
        }
        output.read_to_end(&mut held).await?;
    }
    Ok((child.wait().await?, held))
}

fn start_of_rendering(piece: &[u8]) -> usize {
    let mut start = 0;
    for line in piece.split_inclusive(|byte| *byte == b'\n') {
        let text = String::from_utf8_lossy(line);
        if OPENINGS.iter().any(|opening| text.contains(opening)) {
            break;
        }
        start += line.len();
    }
    start
}
