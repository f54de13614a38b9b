//! The protocol counts lines from 0, and columns in UTF-16 code units. Neither depends on the line
//! ending.

use std::ops;

use lsp_types::{Position, Range};
use schema_overlay::source::Source;

/// A position past the end of its line means that end.
pub(super) fn offset(source: &Source, position: Position) -> usize {
    let line = source.line(position.line as usize + 1);
    let text = source.text[line.clone()].trim_end_matches('\n');
    let mut units = 0;
    for (at, character) in text.char_indices() {
        units += character.len_utf16();
        if units > position.character as usize {
            return line.start + at;
        }
    }
    line.start + text.len()
}

pub(super) fn bytes(source: &Source, range: Range) -> ops::Range<usize> {
    let start = offset(source, range.start);
    start..offset(source, range.end).max(start)
}

pub(super) fn range(source: &Source, bytes: &ops::Range<usize>) -> Range {
    Range { start: position(source, bytes.start), end: position(source, bytes.end) }
}

fn position(source: &Source, offset: usize) -> Position {
    let (line, number) = source.line_at(offset);
    let units = source.text[line.start..offset].encode_utf16().count();
    Position { line: (number - 1) as u32, character: units as u32 }
}
