//! One page, in the layout that both registries show.

use std::collections::{HashMap, VecDeque};

use schema_overlay::model::{BlockId, ResourceSchema};
use schema_runtime::Value;
use schema_runtime::table::{About, Constraint, Phase};

use super::fields::{item, joined, sentence};
use super::subject::{Row, Sort, Subject};
use super::{MARK, example};
use crate::markdown::{block_in, code};

/// Paragraphs, lists and headings.
type Parts = Vec<String>;

pub(super) fn of(subject: &Subject<'_>) -> String {
    let provider = subject.resolved.table;
    let name = subject.name;
    let (title, heading) = match subject.sort {
        Sort::Provider => (format!("{name} Provider"), format!("{} Provider", code(name))),
        Sort::Resource => {
            (format!("{name} Resource - {}", provider.name()), format!("{name} (Resource)"))
        }
        Sort::DataSource => {
            (format!("{name} Data Source - {}", provider.name()), format!("{name} (Data Source)"))
        }
    };
    let description = match subject.sort {
        Sort::Provider => provider.about(About::Description),
        _ => subject.schema.and_then(|schema| schema.description.as_deref()),
    };
    // A string of JSON is one of YAML too.
    let [title, summary] =
        [&title, description.unwrap_or_default()].map(|it| Value::from(it).to_json());
    let mut parts = vec![
        format!("{MARK}page_title: {title}\ndescription: {summary}\n---"),
        format!("# {heading}"),
    ];
    if let Some(schema) = subject.schema.filter(|schema| schema.deprecated) {
        let reason =
            schema.deprecation.as_deref().map_or("do not use it in new programs.".into(), sentence);
        parts.push(format!("~> **Deprecated:** {reason}"));
    }
    parts.extend(description.map(sentence));
    parts.extend(remarks(subject));
    parts.extend(["## Example Usage".into(), block_in("terraform", &example::of(subject))]);
    parts.extend(schema(subject));
    if let Some(schema) = subject.schema.filter(|_| subject.is_served()) {
        parts.extend(timeouts(subject, schema));
        parts.extend(import(subject, schema));
    }
    Vec::from_iter(parts.iter().map(|part| part.trim_end())).join("\n\n") + "\n"
}

fn names(paths: &[&str]) -> String {
    joined(paths.iter().map(|path| code(path)))
}

/// The rules on the type as a whole.
fn remarks(subject: &Subject<'_>) -> Parts {
    let mut parts = Parts::new();
    let Some(table) = subject.table else { return parts };
    if !table.identity_keys().is_empty() {
        let keys = names(table.identity_keys());
        parts.push(match table.scope_settings() {
            [] => format!("An object is known by its {keys}."),
            scope => {
                format!("An object is known by its {keys}, within the provider's {}.", names(scope))
            }
        });
    }
    if table.is_soft_deleted() {
        parts.push("~> A deleted object may keep its name taken for some time.".into());
    }
    if table.guards_deletes() {
        parts.push("~> A create may take over an object that exists already.".into());
    }
    parts
}

fn schema(subject: &Subject<'_>) -> Parts {
    let mut parts = vec!["## Schema".to_owned()];
    if subject.schema.is_none() {
        let settings = &subject.resolved.folder.current().settings;
        parts.push(
            Vec::from_iter(settings.iter().map(|name| format!("- {}", code(name)))).join("\n"),
        );
        return parts;
    }
    let mut nested = Nested::default();
    for (heading, list) in groups(subject, None, &mut nested) {
        parts.extend([format!("### {heading}"), list]);
    }
    let constraints = subject.table.iter().flat_map(|table| table.all_constraints());
    let constraints = Vec::from_iter(constraints.filter_map(constraint));
    if !constraints.is_empty() {
        parts.extend(["### Constraints".into(), constraints.join("\n")]);
    }
    while let Some(outer) = nested.waiting.pop_front() {
        let anchor = anchor(&outer.path);
        parts.push(format!("<a id=\"{anchor}\"></a>\n### Nested Schema for {}", code(&outer.path)));
        for (heading, list) in groups(subject, Some(&outer), &mut nested) {
            parts.extend([format!("{heading}:"), list]);
        }
    }
    parts
}

/// The blocks of a page. One that many paths reach under the same rules is shown once.
#[derive(Default)]
struct Nested<'s> {
    first_paths: HashMap<Likeness, String>,
    waiting: VecDeque<Row<'s>>,
}

/// A block, the address of its table, and the flags of a row that its fields take on.
type Likeness = (BlockId, Option<usize>, [bool; 3]);

impl<'s> Nested<'s> {
    /// The sentence that leads to the block of `row`.
    fn link(&mut self, subject: &Subject<'s>, row: &Row<'s>) -> Option<String> {
        let ruled =
            subject.table.zip(row.field).and_then(|(table, field)| table.block_of(field.ty()));
        let address = ruled.map(|block| std::ptr::from_ref(block).addr());
        let likeness =
            (row.block()?, address, [row.has_block_syntax, row.is_output, row.is_secret]);
        let path = self.first_paths.entry(likeness).or_insert_with(|| {
            self.waiting.push_back(row.clone());
            row.path.clone()
        });
        Some(format!(" See [its fields](#{}).", anchor(path)))
    }
}

fn anchor(path: &str) -> String {
    let word = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    format!("nested--{}", Vec::from_iter(path.split('.').map(word)).join("--"))
}

/// The lists of one block's fields, each with its heading.
fn groups<'s>(
    subject: &Subject<'s>,
    outer: Option<&Row<'s>>,
    nested: &mut Nested<'s>,
) -> Vec<(&'static str, String)> {
    let mut groups = vec![
        ("Required", String::new()),
        ("Optional", String::new()),
        ("Read-Only", String::new()),
    ];
    for row in subject.rows(outer) {
        let position = match (row.is_required, row.is_output) {
            (true, _) => 0,
            (false, false) => 1,
            (false, true) => 2,
        };
        let link = nested.link(subject, &row).unwrap_or_default();
        groups[position].1 += &format!("{}{link}\n", item(subject, &row));
    }
    groups.retain(|(_, list)| !list.is_empty());
    groups
}

fn constraint(constraint: &Constraint<'_>) -> Option<String> {
    Some(match *constraint {
        Constraint::Conflict(a, b) => format!("- {} and {} cannot both be set.", code(a), code(b)),
        Constraint::ExactlyOneOf(paths) => {
            format!("- Exactly one of {} must be set.", names(paths))
        }
        Constraint::AtLeastOneOf(paths) => {
            format!("- At least one of {} must be set.", names(paths))
        }
        Constraint::Requires(a, b) => format!("- {} needs {}.", code(a), code(b)),
        _ => return None,
    })
}

fn timeouts(subject: &Subject<'_>, schema: &ResourceSchema) -> Parts {
    let has_own_field = subject.table.is_some_and(|table| table.field("timeouts").is_some());
    let phases = match subject.sort {
        Sort::Resource if !has_own_field => &Phase::ALL[..],
        Sort::DataSource if !has_own_field => &[Phase::Read],
        _ => return Parts::new(),
    };
    let mut list = String::new();
    for phase in phases {
        let default = schema.timeouts.get(phase.name()).map_or("no limit".into(), |it| code(it));
        list += &format!("- {} (String) Defaults to {default}.\n", code(phase.name()));
    }
    let lead = "A `timeouts` block says how long each call may take, as in `90s` or `1h30m`.";
    vec!["## Timeouts".into(), lead.into(), list]
}

fn import(subject: &Subject<'_>, schema: &ResourceSchema) -> Parts {
    let Some(table) = subject.table.filter(|_| subject.sort == Sort::Resource) else {
        return Parts::new();
    };
    let Some(form) = schema.import_id.as_deref().map(str::to_owned).or_else(|| table.id_form())
    else {
        return Parts::new();
    };
    let mut lead = format!("The ID has the form {}.", code(&form));
    if schema.import_id.is_none() && table.id_keys().len() > 1 {
        lead += " In each part, `%` and `/` are written as `%25` and `%2F`.";
    }
    let mut settings = table.scope_settings().to_vec();
    settings.retain(|setting| !table.id_keys().contains(setting));
    if schema.import_id.is_none() && !settings.is_empty() {
        lead += &format!(" It is looked up within the provider's {}.", names(&settings));
    }
    let block = format!(
        "import {{\n  to = {}.example\n  id = {}\n}}",
        subject.name,
        example::quoted(&form)
    );
    vec!["## Import".into(), lead, block_in("terraform", &block)]
}
