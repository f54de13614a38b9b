//! A provider's standard error, which an engine reads only from those that it has started itself.

use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeReader, Write};

const LEVELS: [&str; 5] = ["trace", "debug", "info", "warn", "error"];
const CRASH_OPENINGS: [&[u8]; 2] = [b"panic: ", b"fatal error: "];

/// Shows a crash, and passes on the logs that the engine's own variables ask for.
pub(super) fn relay(errors: PipeReader) {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let wanted = variable("TF_LOG_PROVIDER")
        .or_else(|| variable("TF_LOG"))
        .map(|level| level.to_string_lossy().to_lowercase());
    // The engine takes any other word for the lowest level.
    let lowest = wanted
        .filter(|level| level != "off")
        .map(|level| LEVELS.iter().position(|known| *known == level).unwrap_or(0));
    let file = lowest
        .and(variable("TF_LOG_PATH"))
        .and_then(|path| File::options().create(true).append(true).open(path).ok());

    let mut errors = BufReader::new(errors);
    let mut line = Vec::new();
    let mut has_crashed = false;
    while errors.read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        has_crashed |= CRASH_OPENINGS.iter().any(|opening| line.starts_with(opening));
        if has_crashed {
            _ = io::stderr().write_all(&line);
        } else if lowest.is_some_and(|lowest| level_of(&line) >= lowest) {
            _ = match file.as_ref() {
                Some(mut file) => file.write_all(&line),
                None => io::stderr().write_all(&line),
            };
        }
        line.clear();
    }
}

/// A line that names none is for debugging.
fn level_of(line: &[u8]) -> usize {
    let line = String::from_utf8_lossy(line);
    let is_named = |level: &&str| {
        line.contains(&format!("\"@level\":\"{level}\""))
            || line.contains(&format!("[{}]", level.to_uppercase()))
    };
    LEVELS.iter().position(is_named).unwrap_or(1)
}
