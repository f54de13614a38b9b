//! Rules for a release that is not the one at hand.
//!
//! A Pulumi stack runs an old release beside the new one, for its deletes and refreshes, so a layer
//! cannot fit both.

use bumpalo::Bump;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::Folder;
use crate::rules;

/// One mistake may hide another, and a check stops after a hundred.
const MOST_PASSES: usize = 8;

pub(super) fn is_unknown_name(found: &Diagnostic) -> bool {
    [Code::UNKNOWN_FIELD, Code::UNKNOWN_RESOURCE].contains(&found.code)
}

pub fn is_users_misfit(found: &Diagnostic) -> bool {
    is_unknown_name(found) && found.span().is_some_and(|span| span.source.layer.is_users())
}

/// Whose rules may fail to fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Forgiven {
    Shipped,
    All,
}

/// Leaves out each rule that names what the release lacks, and gives a warning for it.
pub fn leave_out_misfits(folder: &mut Folder, forgiven: Forgiven) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let mut mistakes = Vec::new();
    for pass in 0..MOST_PASSES {
        let mut all = Diagnostics::default();
        rules::resolve(folder, &Bump::new(), rules::EVERY_RESOURCE, &mut all);
        let before = folder.misfits.len();
        for error in all.sorted().into_iter().filter(|found| found.is_error()) {
            let Some(span) = error.span().filter(|span| !mistakes.contains(&span.key())) else {
                continue;
            };
            // What is wrong only later has relied on a rule that is left out.
            let is_mistake = pass == 0 && !is_unknown_name(error) && span.source.layer.is_users();
            if is_mistake || forgiven == Forgiven::Shipped && !span.source.is_shipped() {
                mistakes.push(span.key());
                continue;
            }
            folder.misfits.push(span.clone());
            if !folder.may_lack_names_in(&span.source) {
                let message = format!("{}, so this rule is not applied", error.message);
                let warning = Diagnostic::warning(error.code, message).at(span);
                warnings.push(warning.maybe_help(error.help.clone()));
            }
        }
        if folder.misfits.len() == before {
            break;
        }
    }
    warnings
}
