//! Character sets such as `a-z0-9-`.

use std::ops::RangeInclusive;

use crate::problem::{Code, Problem};

/// Single characters and ranges. A hyphen at either end, or after a range, stands for itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Charset(Vec<RangeInclusive<char>>);

impl Charset {
    /// Reads a set, or says what is wrong with it.
    pub fn parse(text: &str) -> Result<Charset, Problem> {
        let characters: Vec<char> = text.chars().collect();
        let mut ranges = Vec::new();
        let mut rest = characters.as_slice();
        while let [first, tail @ ..] = rest {
            let (last, tail) = match tail {
                ['-', last, tail @ ..] => (last, tail),
                _ => (first, tail),
            };
            if last < first {
                let message =
                    format!("the range `{first}-{last}` runs backwards; put a plain `-` last");
                return Err(Problem::error(Code::InvalidTable, message));
            }
            ranges.push(*first..=*last);
            rest = tail;
        }
        if ranges.is_empty() {
            Err(Problem::error(Code::InvalidTable, "it is empty"))
        } else {
            Ok(Charset(ranges))
        }
    }

    /// Whether `character` is in the set.
    pub fn contains(&self, character: char) -> bool {
        self.0.iter().any(|range| range.contains(&character))
    }

    /// The characters that both sets have, spelled as a set. It is empty if there are none.
    pub fn spell_shared(&self, other: &Charset) -> String {
        let mut spelled = String::new();
        for own in &self.0 {
            for theirs in &other.0 {
                let first = *own.start().max(theirs.start());
                let last = *own.end().min(theirs.end());
                if first < last {
                    spelled.extend([first, '-', last]);
                } else if first == last && first != '-' {
                    spelled.push(first);
                }
            }
        }
        // A hyphen is no range only at the end.
        if self.contains('-') && other.contains('-') {
            spelled.push('-');
        }
        spelled
    }

    /// Its characters, as written.
    pub fn characters(&self) -> impl Iterator<Item = char> + '_ {
        self.0.iter().cloned().flatten()
    }
}
