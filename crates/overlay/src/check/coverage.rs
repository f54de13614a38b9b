//! Finds the rules that apply nowhere. Under a wildcard, that is known only once every resource has
//! been seen.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use super::fit::Misfit;
use super::rank::Heading;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::model::{BlockId, Blocks, Found, Shape, TooMany, Version};
use crate::source::{Span, SpanKey};
use crate::syntax::reader::Path;

/// Where a path is looked for.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'l> {
    /// The key of the rule that has the path.
    pub(crate) key: &'static str,
    pub(crate) heading: &'l Heading,
    pub(crate) root: BlockId,
    /// Where the current release is not the obvious one.
    pub(crate) release: Option<&'l Version>,
}

impl<'l> Lookup<'l> {
    pub(crate) fn new(key: &'static str, heading: &'l Heading, root: BlockId) -> Self {
        Lookup { key, heading, root, release: None }
    }
}

struct Attempt {
    path: Path,
    key: &'static str,
    absence: String,
    roots: Vec<BlockId>,
    misfit: Option<Diagnostic>,
}

#[derive(Default)]
pub(crate) struct Coverage {
    applied: HashSet<SpanKey>,
    /// Paths that have an error of their own, and need no second one.
    refused: HashSet<SpanKey>,
    attempts: HashMap<SpanKey, Attempt>,
    wholes: HashMap<SpanKey, Whole>,
}

/// A rule of several parts, each of which may apply somewhere although they never do together.
enum Whole {
    Applied,
    NotYet { error: Diagnostic, parts: Vec<SpanKey> },
}

impl Coverage {
    pub(crate) fn attempt(&mut self, path: &Path, lookup: Lookup<'_>) {
        let first = || {
            let name = lookup.heading.name.as_str();
            let owner = if name.contains('*') {
                format!("no `{name}` has such a field")
            } else {
                format!("`{name}` has no such field")
            };
            let absence =
                owner + &lookup.release.map_or(String::new(), |release| format!(" in {release}"));
            Attempt {
                path: path.clone(),
                key: lookup.key,
                absence,
                roots: Vec::new(),
                misfit: None,
            }
        };
        self.attempts.entry(path.span.key()).or_insert_with(first).roots.push(lookup.root);
    }

    pub(crate) fn applied(&mut self, span: &Span) {
        self.applied.insert(span.key());
    }

    /// Notes that a rule does not fit the field whose path `field` gives.
    pub(crate) fn misfit(
        &mut self,
        path: &Path,
        field: impl FnOnce() -> String,
        shape: &Shape,
        misfit: Misfit,
    ) {
        if let Some(attempt) =
            self.attempts.get_mut(&path.span.key()).filter(|attempt| attempt.misfit.is_none())
        {
            let message =
                format!("`{}` does not fit `{}` ({shape}): {}", attempt.key, field(), misfit.cause);
            attempt.misfit = Some(
                Diagnostic::error(Code::RuleMisfit, message).at(&path.span).maybe_help(misfit.help),
            );
        }
    }

    /// The fields that `path` matches and that `fits` accepts.
    pub(crate) fn find<'b>(
        &mut self,
        blocks: &'b Blocks,
        path: &Path,
        lookup: Lookup<'_>,
        sink: &mut Diagnostics,
        fits: impl Fn(&Found<'b>) -> Result<(), Misfit>,
    ) -> Vec<Found<'b>> {
        self.attempt(path, lookup);
        let mut found = blocks.expand(lookup.root, &path.value).unwrap_or_else(|TooMany| {
            let message =
                format!("`{}` stands for more paths than `{}` can list", path.value, lookup.key);
            sink.push_once(
                Diagnostic::error(Code::TooLarge, message)
                    .at(&path.span)
                    .help("narrow its wildcards"),
            );
            self.refused.insert(path.span.key());
            Vec::new()
        });
        found.retain(|each| {
            fits(each)
                .map_err(|misfit| {
                    self.misfit(path, || each.path.clone(), &each.field.shape, misfit)
                })
                .is_ok()
        });
        if !found.is_empty() {
            self.applied(&path.span);
        }
        found
    }

    /// Notes whether a whole rule applies to one resource. `cause` says why, if it applies to none.
    pub(crate) fn whole(
        &mut self,
        span: &Span,
        parts: &[Path],
        applies: bool,
        cause: impl FnOnce() -> String,
    ) {
        if applies {
            self.wholes.insert(span.key(), Whole::Applied);
        } else if let Entry::Vacant(entry) = self.wholes.entry(span.key()) {
            let parts = parts.iter().map(|part| part.span.key()).collect();
            entry.insert(Whole::NotYet {
                error: Diagnostic::error(Code::DeadRule, cause()).at(span),
                parts,
            });
        }
    }

    pub(crate) fn report(self, blocks: &Blocks, sink: &mut Diagnostics) {
        let Coverage { applied, refused, attempts, wholes } = self;
        let mut dead: Vec<_> = attempts
            .into_iter()
            .filter(|(at, _)| !applied.contains(at) && !refused.contains(at))
            .collect();
        dead.sort_by(|(_, a), (_, b)| a.path.span.position().cmp(&b.path.span.position()));
        for (_, Attempt { path, key, absence, roots, misfit }) in dead {
            if sink.is_full() {
                return;
            }
            sink.push(misfit.unwrap_or_else(|| {
                let diagnostic = Diagnostic::error(
                    Code::UNKNOWN_FIELD,
                    format!("`{key}` names `{}`, but {absence}", path.value),
                );
                diagnostic.at(&path.span).maybe_help(blocks.nearest_field(&roots, &path.value))
            }));
        }
        for whole in wholes.into_values() {
            // A part that applies nowhere has an error of its own.
            if let Whole::NotYet { error, parts } = whole
                && parts.iter().all(|part| applied.contains(part))
            {
                sink.push(error);
            }
        }
    }
}
