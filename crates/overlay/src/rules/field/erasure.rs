//! Whether an `ignore` pattern can take a whole value away, after which any two such values are
//! equal.

use regex_syntax::hir::{Hir, HirKind, Look};
use schema_runtime::pattern::compile_regex;

/// Ordinary names. A pattern that leaves nothing of one is not aimed at one part.
const NAMES: &[&str] = &["name", "NAME", "name-1"];
/// A pattern that takes this whole takes anything.
const ANY_TEXT: &str = "key-1/X_y.z:0@+=";

pub(super) fn erases_whole_values(pattern: &str) -> bool {
    let Ok(syntax) = regex_syntax::parse(pattern) else { return false };
    has_branch_from_end_to_end(&syntax) || NAMES.iter().any(|name| erases(pattern, name))
}

fn erases(pattern: &str, text: &str) -> bool {
    compile_regex(pattern).is_ok_and(|regex| regex.replace_all(text, "").is_empty())
}

fn has_branch_from_end_to_end(syntax: &Hir) -> bool {
    let parts = match syntax.kind() {
        HirKind::Alternation(branches) => return branches.iter().any(has_branch_from_end_to_end),
        HirKind::Capture(group) => return has_branch_from_end_to_end(&group.sub),
        HirKind::Concat(parts) => parts.as_slice(),
        _ => &[],
    };
    let takes_anything =
        |part: Option<&Hir>| part.is_some_and(|part| erases(&format!("^(?:{part})$"), ANY_TEXT));
    let facts = syntax.properties();
    let reaches_start =
        facts.look_set_prefix().contains(Look::Start) || takes_anything(parts.first());
    let reaches_end = facts.look_set_suffix().contains(Look::End) || takes_anything(parts.last());
    reaches_start && reaches_end && facts.maximum_len() != Some(0)
}
