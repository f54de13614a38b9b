//! Diagnostics as rustc would print them.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Diagnostic, Diagnostics, printable};
use crate::source::Span;

/// The most bytes of a line that are shown from a fault on.
const LONGEST_TAIL: usize = 1000;

impl Diagnostic {
    pub fn render(&self, colour: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(
            level
                .primary_title(self.message.lines().map(printable).collect::<Vec<_>>().join("\n"))
                .id(self.code.as_str()),
        );
        if let Some(span) = self.span() {
            group = group.element(snippet(span, AnnotationKind::Primary, None));
        }
        for (span, label) in &self.related {
            group = group.element(snippet(span, AnnotationKind::Context, Some(label)));
        }
        if let Some(help) = &self.help {
            group = group.element(
                Level::HELP.message(help.lines().map(printable).collect::<Vec<_>>().join("\n")),
            );
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl Diagnostics {
    /// All of them, without colour.
    pub fn render(&self) -> String {
        self.sorted()
            .iter()
            .map(|diagnostic| diagnostic.render(false))
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// The span's first line alone, so that a fault costs the same in a file of any size.
fn snippet<'s>(
    span: &'s Span,
    kind: AnnotationKind,
    label: Option<&'s str>,
) -> Snippet<'s, Annotation<'s>> {
    let (bytes, number) = span.source.line_at(span.range.start);
    let line = span.source.quotable()[bytes.clone()].trim_end_matches('\n');
    let line = &line[..line.floor_char_boundary(span.range.start - bytes.start + LONGEST_TAIL)];
    let [start, end] =
        [span.range.start, span.range.end].map(|offset| (offset - bytes.start).min(line.len()));
    let snippet = Snippet::source(line).line_start(number).path(span.source.path.to_string_lossy());
    snippet.annotation(kind.span(start..end).label(label))
}
