//! Rules for a release that is not the one at hand.
//!
//! A Pulumi stack runs an old release beside the new one, for its deletes and refreshes, so a layer
//! cannot fit both.

use bumpalo::Bump;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::folder::Folder;
use crate::rules;

pub(super) fn is_unknown_name(found: &Diagnostic) -> bool {
    [Code::UNKNOWN_FIELD, Code::UNKNOWN_RESOURCE].contains(&found.code)
}

/// Leaves out each section that names what the release lacks, and gives a warning for it. Half a
/// section, such as an identity less one key, could do harm.
pub fn leave_out_misfits(folder: &mut Folder) -> Vec<Diagnostic> {
    let mut all = Diagnostics::default();
    rules::resolve(folder, &Bump::new(), rules::EVERY_RESOURCE, &mut all);
    let mut warnings = Vec::new();
    for error in all.sorted().into_iter().filter(|found| found.is_error()) {
        // No user can mend a shipped rule.
        if let Some(span) =
            error.span().filter(|span| is_unknown_name(error) || !span.source.layer.is_users())
        {
            let message = format!("{}, so no rule of this section is applied", error.message);
            warnings.push(
                Diagnostic::warning(error.code, message).at(span).maybe_help(error.help.clone()),
            );
            folder.misfits.push(span.clone());
        }
    }
    warnings
}
