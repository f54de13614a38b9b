//! A resource's effective rules, each with the line that states it and the wider rules that it
//! overrode.

use std::collections::{HashMap, HashSet};

use schema_overlay::folder::Folder;
use schema_overlay::glob::{PathGlob, without_entries};
use schema_overlay::model::TooMany;
use schema_overlay::resolved::{self, Fact, ResolvedResource, Standing};
use schema_overlay::source::Span;
use schema_overlay::spelling::Speller;
use schema_runtime::table::{Block, Field};

/// A rule's value, and where it is written. Upstream's own facts are written nowhere.
pub(crate) struct Stated {
    pub(crate) value: String,
    pub(crate) span: Option<Span>,
}

pub(crate) struct Rule {
    pub(crate) key: &'static str,
    pub(crate) effective: Stated,
    pub(crate) overrides: Vec<Stated>,
}

pub(crate) struct ExplainedField<'a> {
    pub(crate) path: String,
    pub(crate) field: &'a Field<'a>,
    pub(crate) rules: Vec<Rule>,
    /// An earlier path with the same fields and rules below it.
    pub(crate) same_as: Option<String>,
}

/// The rules on the resource as a whole.
pub(crate) fn resource_rules(resource: &ResolvedResource<'_>) -> Vec<Rule> {
    rules(resource, &resource.facts, "")
}

/// The rules on the field at a table's `path`.
pub(crate) fn field_rules(resource: &ResolvedResource<'_>, path: &str) -> Vec<Rule> {
    rules(resource, resource.facts_on(path), path)
}

fn rules(resource: &ResolvedResource<'_>, facts: &[Fact<'_>], path: &str) -> Vec<Rule> {
    let spell = |stated: &resolved::Stated<'_>| Stated {
        value: (stated.value)(Speller::of(&resource.table), path),
        span: stated.span().cloned(),
    };
    let mut rules = Vec::new();
    for fact in facts.iter().filter(|fact| fact.standing != Standing::Aside) {
        let mut effective = spell(&fact.stated);
        if fact.standing == Standing::Inherited
            && let Some((outer, source)) = resource.source_of_inherited(path, fact.key)
        {
            effective = Stated {
                value: format!("{}, with {outer}", effective.value),
                ..spell(&source.stated)
            };
        }
        rules.push(Rule {
            key: fact.key,
            effective,
            overrides: fact.overridden.iter().map(spell).collect(),
        });
    }
    rules
}

/// Every field, or those at and below `path`.
pub(crate) fn fields<'a>(
    folder: &Folder,
    resource: &ResolvedResource<'a>,
    path: Option<&PathGlob>,
) -> Result<Vec<ExplainedField<'a>>, TooMany> {
    let table = &resource.table;
    let mut pending = Vec::new();
    match path {
        Some(glob) => {
            for found in folder.blocks.expand(folder.root_of(table.name()), glob)? {
                pending.extend(table.field(&found.path).map(|field| (field, found.path)));
            }
        }
        None => pending
            .extend(table.block().fields().iter().map(|field| (field, field.name().to_owned()))),
    }
    pending.reverse();

    let mut explained = Vec::new();
    let mut listed = HashSet::new();
    let mut shown_at: HashMap<*const Block<'a>, String> = HashMap::new();
    while let Some((field, path)) = pending.pop() {
        if !listed.insert(without_entries(&path)) {
            continue;
        }
        let mut same_as = None;
        for block in table.blocks_in(field.ty()) {
            if let Some(first) = shown_at.get(&std::ptr::from_ref(block)) {
                same_as = Some(first.clone());
                continue;
            }
            shown_at.insert(block, path.clone());
            pending.extend(
                block
                    .fields()
                    .iter()
                    .rev()
                    .map(|inner| (inner, format!("{path}.{}", inner.name()))),
            );
        }
        explained.push(ExplainedField {
            rules: field_rules(resource, &path),
            path,
            field,
            same_as,
        });
    }
    Ok(explained)
}
