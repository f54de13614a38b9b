//! The question before an apply, where `run` has taken the engine's own command apart.

use std::io::{Read, Write};

use super::signals::Signals;
use crate::messages::{Failure, refused};

/// Whether the user answers `yes`. `flag` is the engine's own for going ahead without a question.
pub(super) async fn is_given(
    question: &str,
    flag: &str,
    signals: &mut Signals,
) -> Result<bool, Failure> {
    let mut output = std::io::stdout();
    _ = write!(output, "{question}");
    _ = output.flush();
    // The runtime would wait for one of its own threads, and a read cannot be called off.
    let (sender, answer) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || sender.send(read_line()));
    let answer = tokio::select! {
        answer = answer => answer.ok().flatten(),
        _ = signals.next() => Some(String::new()),
    };
    _ = writeln!(output);
    let answer = answer.ok_or_else(|| {
        refused(format!("there is no answer on standard input; `{flag}` applies without one"))
    })?;
    Ok(answer.trim() == "yes")
}

/// Reads a line, unless the input has ended. It takes no byte too many, since the engine may ask
/// for more.
fn read_line() -> Option<String> {
    let input =
        std::fs::File::from(std::os::fd::AsFd::as_fd(&std::io::stdin()).try_clone_to_owned().ok()?);
    #[expect(clippy::unbuffered_bytes, reason = "a buffer would read on")]
    let mut bytes = input.bytes().map_while(Result::ok).peekable();
    bytes.peek()?;
    Some(bytes.take_while(|byte| *byte != b'\n').map(char::from).collect())
}
