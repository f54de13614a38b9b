//! Users' text in a pull-request comment, where nothing in it is Markdown or HTML.

use schema_overlay::diagnostic::printable;

/// GitHub refuses a comment of more than 65,536 characters. The rest is for headings.
pub(crate) const ROOM: usize = 62_000;
const LONGEST_QUOTE: usize = 300;

/// A code span.
pub(crate) fn code(text: &str) -> String {
    let cut = text.chars().nth(LONGEST_QUOTE).map_or("", |_| "…");
    let text = printable(&text.chars().take(LONGEST_QUOTE).collect::<String>()) + cut;
    let fence = fence(&text, 1);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A code block.
pub(crate) fn block(text: &str) -> String {
    let lines: String = text.lines().map(|line| printable(line) + "\n").collect();
    let fence = fence(&lines, 3);
    format!("{fence}text\n{lines}{fence}\n")
}

fn fence(text: &str, shortest: usize) -> String {
    let longest_inside = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest_inside + 1))
}
