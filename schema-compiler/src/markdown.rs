//! Users' text in a pull-request comment or a registry's page, where nothing in it is Markdown or HTML.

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

/// Words in one paragraph.
pub(crate) fn prose(text: &str) -> String {
    let words = printable(&Vec::from_iter(text.split_whitespace()).join(" "));
    let mut escaped = String::new();
    for (position, c) in words.char_indices() {
        // At the start of a line, these would make a list or a heading.
        let is_at_start = words[..position].bytes().all(|before| before.is_ascii_digit());
        if "\\`*_[]<>&|~{}#".contains(c) || is_at_start && "+-=.)".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A code block.
pub(crate) fn block(text: &str) -> String {
    block_in("text", text)
}

pub(crate) fn block_in(language: &str, text: &str) -> String {
    let lines: String = text.lines().map(|line| printable(line) + "\n").collect();
    let fence = fence(&lines, 3);
    format!("{fence}{language}\n{lines}{fence}\n")
}

fn fence(text: &str, shortest: usize) -> String {
    let longest_inside = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest_inside + 1))
}
