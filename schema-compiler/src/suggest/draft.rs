//! Suggestions as the text of an overlay file.

use std::collections::BTreeMap;

use schema_overlay::diagnostic::{counted, printable};
use schema_overlay::model::{Engine, Version};
use schema_overlay::resolved::Resolved;
use schema_overlay::spelling;

use super::{Basis, Suggestion, damage};

const OFF: &str = "# ";

pub(crate) fn toml(resolved: &Resolved<'_>, suggestions: &[Suggestion<'_>]) -> String {
    let count = counted(suggestions.len(), "suggestion");
    let name = resolved.table.name();
    let mut text =
        format!("# {count} for {name}. Keep those that are true, in a new file in its folder.\n");
    if resolved.folder.probed.is_empty() && resolved.folder.current().engine == Engine::Terraform {
        text += "# This release has not been probed. Run `schema-compiler probe` first, for facts and evidence.\n";
    }
    // A draft that is pasted unread must not rest on guesses alone.
    let has_only_guesses =
        !suggestions.is_empty() && suggestions.iter().all(|each| each.basis.is_guess());
    if has_only_guesses {
        text += "# All are guesses, so each is commented out until you have verified it.\n";
    }
    text + &sections(resolved, suggestions, has_only_guesses)
}

/// The draft for the differences in a plan. `as_layer`, it is a whole `provider.toml`.
pub(crate) fn toml_from_plan(
    resolved: &Resolved<'_>,
    suggestions: &[Suggestion<'_>],
    as_layer: bool,
) -> String {
    let count = counted(suggestions.len(), "suggestion");
    let name = resolved.table.name();
    let head = if as_layer {
        let place = format!("as {name}/provider.toml in the folder that `--overlays` names");
        format!(
            "# {count} for {name}. Keep those that are true, {place}.\nname = {}\n",
            spelling::string(name)
        )
    } else {
        format!("# {count} for {name}. Keep those that are true, in a new file in its folder.\n")
    };
    head + &sections(resolved, suggestions, false)
}

fn sections(resolved: &Resolved<'_>, suggestions: &[Suggestion<'_>], are_all_off: bool) -> String {
    let mut text = String::new();
    for resource in suggestions.chunk_by(|a, b| a.r#type == b.r#type) {
        let mut by_release: BTreeMap<_, Vec<_>> = BTreeMap::new();
        resource.iter().for_each(|each| by_release.entry(each.from).or_default().push(each));
        for (from, group) in by_release {
            let is_off =
                are_all_off || group.iter().all(|each| matches!(each.basis, Basis::Hazard(_)));
            let off = if is_off { OFF } else { "" };
            text += &match from {
                Some(from) => steps(resolved, &group, from, off),
                None => format!(
                    "\n{off}[resources.{}]\n{}",
                    spelling::key(group[0].r#type),
                    lines(&group, off, "")
                ),
            };
        }
    }
    text
}

fn steps(resolved: &Resolved<'_>, group: &[&Suggestion<'_>], from: &Version, off: &str) -> String {
    let name = spelling::key(group[0].r#type);
    let mut written = resolved.resource(group[0].r#type).into_iter().flat_map(|own| &own.upgrades);
    // Nothing would say which of two files' upgrades from one release runs first.
    if let Some(own) = written.find(|upgrade| upgrade.from == Some(from)) {
        let file = printable(
            &own.origin.span.source.path.file_name().unwrap_or_default().to_string_lossy(),
        );
        let line = own.origin.span.line();
        return format!(
            "\n# Add these steps to the upgrade of {name} at {file}:{line}\n{}",
            lines(group, "#   ", ",")
        );
    }
    let steps = lines(group, &format!("{off}  "), ",");
    let resource = resolved.resource(group[0].r#type);
    let frame =
        resource.map(|resource| damage::frame(resolved, resource, from)).unwrap_or_default();
    let mut text = format!("\n{off}[[resources.{name}.upgrades]]\n{off}from = \"{from}\"\n");
    text.extend(frame.guard.map(|guard| format!("{off}when = {guard}\n")));
    text += &format!("{off}steps = [\n{steps}{off}]\n");
    for example in frame.examples {
        text += &format!("\n{off}[[resources.{name}.examples]]\n");
        text.extend(example.iter().map(|line| format!("{off}{line}\n")));
    }
    text
}

fn lines(group: &[&Suggestion<'_>], indent: &str, end: &str) -> String {
    let mut text = String::new();
    let mut last_comment = String::new();
    for Suggestion { toml, reason, basis, from, .. } in group {
        let mut comment = format!("{indent}# {}: {}\n", basis.word(), printable(reason));
        if let Some(what) = basis.to_verify() {
            comment += &format!("{indent}# Verify {}.\n", printable(what));
        }
        // A run of steps has its one reason once.
        if from.is_none() || comment != last_comment {
            text += &comment;
        }
        last_comment = comment;
        let off =
            if matches!(basis, Basis::Hazard(_)) && !indent.starts_with('#') { OFF } else { "" };
        text += &format!("{indent}{off}{toml}{end}\n");
    }
    text
}
