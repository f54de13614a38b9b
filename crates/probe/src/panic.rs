//! Picks a panic out of what a provider prints. The rest is its log, which may hold a setting's
//! value.

use std::io::{self, BufRead, BufReader, PipeWriter, Read};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::sandbox::jail;

/// How the runtimes of Go and Rust begin one.
const BEGINNINGS: [&str; 3] = ["panic: ", "fatal error: ", "thread '"];
const LONGEST_LINE: u64 = 4096;
/// A provider that has ended has printed all. One that hangs never will.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

pub(crate) struct PanicWatch(Receiver<String>);

impl PanicWatch {
    /// With the pipe that is to be the provider's standard error.
    pub(crate) fn start() -> io::Result<(PanicWatch, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let mut output = BufReader::new(reader);
            if let Some(panic) = first_panic(&mut output) {
                _ = sender.send(panic);
            }
            _ = io::copy(&mut output, &mut io::sink());
        });
        Ok((PanicWatch(receiver), writer))
    }

    /// The panic with which the process has ended, if one comes in time.
    pub(crate) fn panic(&self) -> Option<String> {
        self.0.recv_timeout(LONGEST_WAIT).ok()
    }
}

/// Its first line, and the place that it names.
fn first_panic(output: &mut impl BufRead) -> Option<String> {
    let mut lines = std::iter::from_fn(|| {
        let mut line = Vec::new();
        output
            .by_ref()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|length| *length > 0)?;
        Some(String::from_utf8_lossy(&line).trim().to_owned())
    });
    let mut beginnings = BEGINNINGS.to_vec();
    beginnings.push(jail::FAILURE);
    let first =
        lines.find(|line| beginnings.iter().any(|beginning| line.starts_with(beginning)))?;
    // Rust has the place first, and the message after it.
    if first.ends_with(':') {
        return Some(format!("{first} {}", lines.next().unwrap_or_default()));
    }
    let Some(frame) = lines.find(|line| line.contains(".go:") && !line.contains("runtime/")) else {
        return Some(first);
    };
    let file = frame.rsplit('/').next().and_then(|end| end.split(' ').next()).unwrap_or_default();
    Some(format!("{first}, at {file}"))
}

#[cfg(test)]
mod tests {
    use super::first_panic;

    #[test]
    fn only_the_panic_and_its_place_are_taken() {
        let go = "[DEBUG] token=secret\npanic: nil map\n\ngoroutine 7 [running]:\npanic({0x1})\n\t/go/src/runtime/panic.go:9 \
                  +0x1\nacme.diff(0x0)\n\t/work/acme/disk.go:41 +0x2c\n";
        assert_eq!(first_panic(&mut go.as_bytes()).unwrap(), "panic: nil map, at disk.go:41");
        let rust = "thread 'main' panicked at a.rs:1:2:\nno client\nnote: more\n";
        assert_eq!(
            first_panic(&mut rust.as_bytes()).unwrap(),
            "thread 'main' panicked at a.rs:1:2: no client"
        );
        assert_eq!(first_panic(&mut "[DEBUG] token=secret\n".as_bytes()), None);
    }
}
