//! Whether an `ignore` pattern can take a whole value away, after which any two such values are equal.

use regex_syntax::hir::{Hir, HirKind, Look};
use schema_runtime::internal::compile_regex;

/// Values that have nothing in common. A pattern that leaves nothing of any is not aimed at one part.
const SAMPLES: &[&str] = &["a", "Z", "7", "key-1/x_y.z:0@+="];

pub(super) fn erases_whole_values(pattern: &str) -> bool {
    let (Ok(syntax), Ok(regex)) = (regex_syntax::parse(pattern), compile_regex(pattern)) else { return false };
    has_branch_anchored_at_both_ends(&syntax) || SAMPLES.iter().all(|sample| regex.replace_all(sample, "").is_empty())
}

fn has_branch_anchored_at_both_ends(syntax: &Hir) -> bool {
    match syntax.kind() {
        HirKind::Alternation(branches) => branches.iter().any(has_branch_anchored_at_both_ends),
        HirKind::Capture(group) => has_branch_anchored_at_both_ends(&group.sub),
        _ => {
            let (start, end) = (syntax.properties().look_set_prefix(), syntax.properties().look_set_suffix());
            start.contains(Look::Start) && end.contains(Look::End) && syntax.properties().maximum_len() != Some(0)
        }
    }
}
