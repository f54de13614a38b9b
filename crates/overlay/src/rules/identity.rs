//! `identity`: the keys that say which real object a resource is.

use super::field::implied_replacement;
use super::probed::Evidence;
use super::{Outcome, Rule, Section, Subject, scope};
use crate::check::coverage::Lookup;
use crate::check::rank::Heading;
use crate::check::{Candidate, Checker, fit};
use crate::diagnostic::Diagnostic;
use crate::impact::Impact::{Breaking, Disruptive};
use crate::impact::{Comparison, Effect, Effects, RuleChange, unless_empty};
use crate::source::{Located, Span};
use crate::spelling::{self, FALSE, Spelling, fixed, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader};
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: || vec![KEY],
    names: |_| Names::InItems,
    vocabulary: Vec::new,
    read,
    resolve,
    compare,
};
const KEY: &str = "identity";

pub(super) type WrittenIdentity<'a> = Option<Keys<'a>>;

pub(super) struct Keys<'a> {
    /// Empty for `false`.
    paths: Vec<Path>,
    span: Span,
    spelling: Spelling<'a>,
}

fn read<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>, section: &mut Section<'a>) {
    section.written.identity = reader.optional(node, KEY, read_keys);
}

fn read_keys<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>) -> Result<Keys<'a>, Diagnostic> {
    if node.as_flag() == Some(false) {
        return Ok(Keys { paths: Vec::new(), span: node.value_span(), spelling: FALSE });
    }
    if node.items().map_err(|_| node.expected("an array of paths, or `false`"))?.is_empty() {
        return Err(node
            .invalid("an identity needs a key")
            .help("`identity = false` switches off a wider rule"));
    }
    let paths = reader.paths(node)?;
    let spelled = spelling::array(paths.iter().map(|path| spelling::string(path.value.as_str())));
    Ok(Keys { paths, span: node.value_span(), spelling: fixed(reader.arena, &spelled) })
}

/// The keys as they are written. One that is mistyped has its own error, so a rule that needs the
/// identity gets none.
pub(super) fn written_keys<'s>(subject: &'s Subject<'_, '_>) -> &'s [Path] {
    let written = subject.sections.iter().find_map(|section| section.written.identity.as_ref());
    written
        .map(|keys| &keys.paths[..])
        .or(subject.probed.as_ref().map(|probed| &probed.keys[..]))
        .unwrap_or_default()
}

fn resolve<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    outcome: &mut Outcome<'a>,
) {
    let mut candidates = Vec::new();
    for Section { heading, written, .. } in &subject.sections {
        let Some(Keys { paths, span, spelling }) = &written.identity else { continue };
        let found: Vec<_> =
            paths.iter().map(|path| find_keys(checker, subject, heading, path)).collect();
        let applies = found.iter().all(|keys| !keys.is_empty());
        checker.coverage.whole(span, paths, applies, || {
            "no one resource has all the keys of this `identity`".into()
        });
        if applies && candidates.is_empty() {
            outcome
                .implied
                .extend(paths.iter().map(|path| implied_replacement(heading, path.clone())));
        }
        if applies {
            candidates.push(Candidate {
                heading,
                span,
                meaning: checker.set(found.concat()),
                spelling: *spelling,
            });
        }
    }
    if let Some(probed) = &subject.probed
        && let Some(Located { span, .. }) = probed.keys.first()
        && probed.has_its_keys(checker, subject, span)
    {
        let replacing =
            probed.keys.iter().filter(|key| probed.implies_replacement(key.value.as_str()));
        if candidates.is_empty() {
            let implied = replacing.map(|key| implied_replacement(&probed.heading, key.clone()));
            outcome.implied.extend(implied);
        }
        let keys = checker.set(probed.keys.iter().map(|key| checker.text(key.value.as_str())));
        let spelling = later(checker.arena, move |_, _| spelling::strings(keys));
        candidates.push(Candidate { heading: &probed.heading, span, meaning: keys, spelling });
    }
    if let Some((keys, fact)) = checker.settle(KEY, subject.name, candidates) {
        outcome.resource.table = outcome.resource.table.identity(keys);
        outcome.resource.facts.push(fact.on_if(!keys.is_empty()));
    } else {
        outcome.resource.facts.extend(subject.probed.as_ref().and_then(Evidence::assigned));
    }
}

/// The fields that `path` stands for, or else the setting.
fn find_keys<'a>(
    checker: &mut Checker<'_, 'a>,
    subject: &Subject<'_, 'a>,
    heading: &Heading,
    path: &Path,
) -> Vec<&'a str> {
    let mut settings = scope::settings_of(subject);
    if checker.folder.lacks_header {
        settings.extend(checker.folder.current().settings.iter().map(String::as_str));
    }
    if let Some(setting) = settings.into_iter().find(|setting| *setting == path.value.as_str()) {
        checker.coverage.applied(&path.span);
        return vec![setting];
    }
    let blocks = &checker.folder.blocks;
    let lookup = Lookup::new(KEY, heading, subject.root());
    let found =
        checker.coverage.find(blocks, path, lookup, checker.sink, |found| fit::stored(found.field));
    found.iter().map(|found| checker.text(&found.path)).collect()
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let effects = Effects {
        added: (
            Breaking,
            "two resources that are one object are now refused, and a rename keeps the object",
        ),
        changed: OTHER_OBJECTS,
        removed: (Disruptive, "a rename now creates the object again and then deletes it"),
    };
    comparison.single(
        KEY,
        &effects,
        |table| unless_empty(table.identity_keys()),
        |_, keys| spelling::strings(keys),
    )
}

pub(super) const OTHER_OBJECTS: Effect = (Disruptive, "other resources now count as one object");
