//! What a word means, as Markdown.

use std::path::Path;

use bumpalo::Bump;
use foldhash::HashSet;
use schema_overlay::diagnostic::counted;
use schema_overlay::folder::Folder;
use schema_overlay::glob::without_entries;
use schema_overlay::model::TooMany;
use schema_overlay::resolved::Resolved;
use schema_overlay::source::{Layer, Span};

use super::contest::{self, Contest};
use super::reach::{FIRST_FEW, Match, Reach, Reached};
use super::subject::{Subject, What};
use crate::explain::{self, Rule, Stated};
use crate::markdown::{block, code};

pub(super) fn hover(subject: &Subject<'_>) -> Option<String> {
    let reach = &subject.reach;
    let arena = Bump::new();
    match subject.what {
        What::Term(description) => description.map(str::to_owned),
        What::Resource if subject.has_wildcard => Some(resources(reach)),
        What::Resource => {
            Some(resource(*reach.resources.first()?, &contest::resolve(reach, &arena)))
        }
        What::Field => match reach.matching_fields(subject.path.as_ref()?) {
            Err(TooMany) => Some("Matches too many fields to count.".to_owned()),
            Ok(matches) if subject.has_wildcard => {
                Some(fields(subject, &matches, &contest::resolve(reach, &arena)))
            }
            Ok(matches) => Some(field(matches.first()?, &contest::resolve(reach, &arena))),
        },
        What::Other => None,
    }
}

fn resources(reach: &Reach<'_>) -> String {
    let names = reach.resources.iter().map(|resource| code(resource.name));
    format!("Matches {}.\n{}", counted(reach.resources.len(), "resource"), first_few(names))
}

fn resource(reached: Reached<'_>, resolved: &Resolved<'_>) -> String {
    let folder = resolved.folder;
    let name = code(reached.name);
    let Some(resource) = resolved.resource(reached.name) else {
        return format!("{name}{}", last_seen(reached));
    };
    let release = code(&format!("{} {}", folder.header.name.value, reached.release));
    let size = counted(folder.blocks.fields(reached.root).len(), "field");
    let description = folder.current().resources[reached.name]
        .description
        .as_deref()
        .map(block)
        .unwrap_or_default();
    let rules = rules(&explain::resource_rules(resource), folder);
    format!(
        "{name}: {size} in {release}, schema version {}\n\n{description}{rules}",
        resource.table.version()
    )
}

fn fields(subject: &Subject<'_>, matches: &[Match<'_>], resolved: &Resolved<'_>) -> String {
    let resources: HashSet<_> = matches.iter().map(|each| each.resource.name).collect();
    let mut text = format!(
        "Matches {} in {}.",
        counted(matches.len(), "field"),
        counted(resources.len(), "resource")
    );
    let contest = subject
        .rule
        .as_ref()
        .map(|rule| Contest::on_fields(resolved, matches, rule))
        .unwrap_or_default();
    if contest.won + contest.lost > 0 {
        text += &format!(" This rule holds for {}", contest.won);
        if contest.lost > 0 {
            text += &format!(", another wins for {}", contest.lost);
        }
        match matches.len() - contest.won - contest.lost {
            0 => text += ".",
            skipped => text += &format!(", and it skips {skipped}."),
        }
    }
    let named = |Match { resource, found }: &Match<'_>| {
        let name = format!("{}.{}", resource.name, without_entries(&found.path));
        format!("{}: {}", code(&name), code(&found.field.shape.to_string()))
    };
    format!("{text}\n{}", first_few(matches.iter().map(named)))
}

fn field(matched: &Match<'_>, resolved: &Resolved<'_>) -> String {
    let Match { resource, found } = matched;
    let name = code(&without_entries(&found.path));
    let current = resolved.resource(resource.name).filter(|_| resource.is_current(resolved.folder));
    let Some(field) = current.and_then(|current| current.table.field(&found.path)) else {
        return format!("{name}: {}{}", code(&found.field.shape.to_string()), last_seen(*resource));
    };
    let marks = [(field.is_sensitive(), ", sensitive"), (field.is_write_only(), ", write-only")];
    let marks: String =
        marks.into_iter().filter_map(|(is_on, mark)| is_on.then_some(mark)).collect();
    let description = found.field.facts.description.as_deref().map(block).unwrap_or_default();
    let rules = rules(&contest::rules_on(resolved, matched), resolved.folder);
    format!(
        "{name}: {}, {}{marks}\n\n{description}{rules}",
        code(&field.ty().to_string()),
        field.presence().name()
    )
}

fn last_seen(resource: Reached<'_>) -> String {
    format!(", last in release {}", code(resource.release.as_str()))
}

fn rules(rules: &[Rule], folder: &Folder) -> String {
    let mut list = String::new();
    for Rule { key, effective: Stated { value, span }, overrides } in rules {
        list += &format!(
            "- {} ({})\n",
            code(&format!("{key} = {value}")),
            origin(span.as_ref(), folder)
        );
        for Stated { value, span } in overrides {
            list += &format!("  - over {} ({})\n", code(value), origin(span.as_ref(), folder));
        }
    }
    list
}

/// The layer, and the file from its provider's folder on. A user's layers are told apart by the
/// folder above that.
fn origin(span: Option<&Span>, folder: &Folder) -> String {
    let Some(span) = span else { return Layer::Schema.name().to_owned() };
    let path = &span.source.path;
    let layer = span.source.layer;
    let has_layers = folder.sources.iter().any(|source| source.layer.is_users());
    let folders = usize::from(layer == Layer::Probed) + if has_layers { 2 } else { 0 };
    let above = path.ancestors().nth(folders + 1).unwrap_or(Path::new(""));
    let file = path.strip_prefix(above).unwrap_or(path).display();
    format!("{}, {}", layer.name(), code(&format!("{file}:{}", span.line())))
}

fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = items.len().saturating_sub(FIRST_FEW);
    let list: String = items.take(FIRST_FEW).map(|item| format!("\n- {item}")).collect();
    if rest == 0 { list } else { format!("{list}\n- and {rest} more") }
}
