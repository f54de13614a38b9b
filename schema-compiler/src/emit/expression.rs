//! A table's own description of itself, as Rust. The emitter knows no rule.

use schema_runtime::source::{Builder, Source};

use super::tokens::text;

const INDENT: &str = "    ";

/// Gives the name of the static that holds the block at an address.
pub(super) type Statics<'s> = &'s dyn Fn(*const ()) -> &'s str;

pub(super) struct Printer<'p, 's> {
    statics: Statics<'s>,
    out: &'p mut String,
}

impl<'p, 's> Printer<'p, 's> {
    pub(super) fn new(statics: Statics<'s>, out: &'p mut String) -> Self {
        Printer { statics, out }
    }

    pub(super) fn text(&mut self, code: &str) {
        *self.out += code;
    }

    /// With each builder on a line of its own.
    pub(super) fn over_lines(&mut self, source: &Source<'_>) {
        let Source::Chain(start, builders) = source else { return self.expression(source, 0) };
        self.expression(start, 0);
        for builder in builders {
            self.new_line(1);
            self.builder(builder, 1);
        }
    }

    /// On one line of any length, but for rows. `depth` is how far that line is indented.
    pub(super) fn expression(&mut self, source: &Source<'_>, depth: usize) {
        match source {
            Source::Text(content) => *self.out += &text(content).to_string(),
            Source::Number(number) => *self.out += &number.to_string(),
            Source::Variant(owner, name) => self.out.extend([owner, "::", name]),
            Source::Call(function, arguments) => {
                *self.out += function;
                self.list("(", arguments, ")", depth);
            }
            Source::Chain(start, builders) => {
                self.expression(start, depth);
                builders.iter().for_each(|builder| self.builder(builder, depth));
            }
            Source::Tuple(parts) => self.list("(", parts, ")", depth),
            Source::Slice(items) => self.list("&[", items, "]", depth),
            Source::Rows(rows) => {
                *self.out += "&[";
                for row in rows {
                    self.new_line(depth + 1);
                    self.expression(row, depth + 1);
                    self.out.push(',');
                }
                self.new_line(depth);
                self.out.push(']');
            }
            Source::Reference(inner) => {
                self.out.push('&');
                self.expression(inner, depth);
            }
            Source::Block(address) => *self.out += (self.statics)(*address),
            // The overlay reader takes nothing but a path.
            Source::Function(path) => *self.out += path,
        }
    }

    fn builder(&mut self, (method, argument): &Builder<'_>, depth: usize) {
        self.out.extend([".", method]);
        self.list("(", argument.as_slice(), ")", depth);
    }

    fn list(&mut self, open: &str, items: &[Source<'_>], close: &str, depth: usize) {
        *self.out += open;
        for (position, item) in items.iter().enumerate() {
            *self.out += if position == 0 { "" } else { ", " };
            self.expression(item, depth);
        }
        *self.out += close;
    }

    fn new_line(&mut self, depth: usize) {
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(INDENT, depth));
    }
}
