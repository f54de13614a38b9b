//! Commands that are ready to paste.

use schema_runtime::wording::printable;

/// `text` as one word of a POSIX shell.
pub fn in_shell(text: &str) -> String {
    let text = printable(text);
    // The only text that cannot be quoted has a NUL, which is not printable.
    shlex::try_quote(&text).map(String::from).unwrap_or_default()
}
