//! Messages that are put together at compile time, where `format!` and `strsim` cannot run.

use crate::table::{Block, Type};

const ROOM: usize = 1024;
const LONGEST_NAME: usize = 96;

pub(super) struct Message {
    bytes: [u8; ROOM],
    length: usize,
}

impl Message {
    pub(super) const fn new(parts: &[&str]) -> Self {
        let mut message = Message { bytes: [0; ROOM], length: 0 };
        message.add(parts);
        message
    }

    /// A part that has no room is left out whole, so the rest stays UTF-8.
    pub(super) const fn add(&mut self, mut parts: &[&str]) -> &mut Self {
        while let [part, rest @ ..] = parts {
            if let Some((target, _)) =
                self.bytes.split_at_mut(self.length).1.split_at_mut_checked(part.len())
            {
                target.copy_from_slice(part.as_bytes());
                self.length += part.len();
            }
            parts = rest;
        }
        self
    }

    pub(super) const fn add_type(&mut self, ty: Type<'_>) -> &mut Self {
        match ty {
            Type::String => self.add(&["string"]),
            Type::Number => self.add(&["number"]),
            Type::Integer => self.add(&["integer"]),
            Type::Bool => self.add(&["bool"]),
            Type::Any => self.add(&["any"]),
            Type::List(inner) => self.add(&["list("]).add_type(*inner).add(&[")"]),
            Type::Set(inner) => self.add(&["set("]).add_type(*inner).add(&[")"]),
            Type::Map(inner) => self.add(&["map("]).add_type(*inner).add(&[")"]),
            Type::Tuple(_) => self.add(&["tuple"]),
            Type::OneOf(_) => self.add(&["one_of"]),
            Type::Block(_) | Type::Recursive(_) => self.add(&["block"]),
        }
    }

    /// The Rust type that is usual for `ty`.
    pub(super) const fn add_rust_type(&mut self, ty: Type<'_>) -> &mut Self {
        match ty {
            Type::String => self.add(&["String"]),
            Type::Number => self.add(&["Number"]),
            Type::Integer => self.add(&["i64"]),
            Type::Bool => self.add(&["bool"]),
            Type::List(inner) | Type::Set(inner) => {
                self.add(&["Vec<"]).add_rust_type(*inner).add(&[">"])
            }
            Type::Map(inner) => self.add(&["BTreeMap<String, "]).add_rust_type(*inner).add(&[">"]),
            Type::Block(_) | Type::Recursive(_) => {
                self.add(&["a #[derive(Block)] struct of this path"])
            }
            Type::Any | Type::Tuple(_) | Type::OneOf(_) => self.add(&["Value"]),
        }
    }

    pub(super) const fn add_nearest(&mut self, name: &str, block: &Block<'_>) -> &mut Self {
        let mut best = None;
        let mut least = usize::MAX;
        let mut rest = block.fields();
        while let [field, tail @ ..] = rest {
            let distance = distance(name.as_bytes(), field.name.as_bytes(), least);
            if distance < least {
                best = Some(field.name);
                least = distance;
            }
            rest = tail;
        }
        if let Some(best) = best { self.add(&["; did you mean `", best, "`?"]) } else { self }
    }

    #[track_caller]
    pub(super) const fn fail(&self) -> ! {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => panic!("{}", text),
            Err(_) => panic!("the struct does not fit its table"),
        }
    }
}

/// The edit distance, ignoring case and underscores, or `limit` once that is sure to be reached.
const fn distance(a: &[u8], b: &[u8], limit: usize) -> usize {
    const fn cost(byte: u8) -> usize {
        (byte != b'_') as usize
    }
    const fn least(a: usize, b: usize) -> usize {
        if a < b { a } else { b }
    }
    let width = least(b.len(), LONGEST_NAME);
    let mut row = [0; LONGEST_NAME + 1];
    let mut j = 0;
    while j < width {
        row[j + 1] = row[j] + cost(b[j]);
        j += 1;
    }
    let mut rest = a;
    while let [byte, tail @ ..] = rest {
        let mut diagonal = row[0];
        row[0] += cost(*byte);
        let mut lowest = row[0];
        let mut j = 0;
        while j < width {
            let swapped = diagonal + !byte.eq_ignore_ascii_case(&b[j]) as usize;
            diagonal = row[j + 1];
            row[j + 1] = least(swapped, least(diagonal + cost(*byte), row[j] + cost(b[j])));
            lowest = least(lowest, row[j + 1]);
            j += 1;
        }
        if lowest >= limit {
            return limit;
        }
        rest = tail;
    }
    row[width]
}
