//! `likely-respelling`: a replacement whose every cause is another spelling of one value. It needs
//! no rule, and its help is the rule that is missing.

use std::collections::HashSet;

use schema_engine::Engine;
use schema_engine::plan::{Operation, Plan};
use schema_runtime::table::{Block, Kind, Type, optional};
use schema_runtime::wording::listed;
use schema_runtime::{Code, Map, Problem, Provider, Resource, Value, path};

use crate::hazard::{Concern, Hazard};
use crate::tables::{holds_object, own_table};

/// The kinds that seldom take a real change for none, the narrowest first.
pub const NARROW_KINDS: &[&[Kind<'static>]] = &[
    &[Kind::Trim],
    &[Kind::TrailingDot],
    &[Kind::TrailingSlash],
    &[Kind::AzureId],
    &[Kind::Json],
    &[Kind::IamPolicy],
    &[Kind::Ip],
    &[Kind::Timestamp],
    &[Kind::Duration],
    &[Kind::Case],
    &[Kind::Case, Kind::Spaces],
];
static NO_RULES: Resource<'static> = Resource::new("", &Block::new(&[]));

pub(crate) fn find<'p>(plan: &'p Plan, providers: &[&Provider<'_>], hazards: &mut Vec<Hazard<'p>>) {
    let needless = hazards.iter().filter(|hazard| hazard.finding.code == Code::NeedlessReplace);
    let needless: HashSet<_> = needless.map(|hazard| hazard.subject.key()).collect();
    for operation in plan.operations.iter().filter(|each| each.deletes && each.creates) {
        if needless.contains(&operation.key()) || !holds_object(operation, providers) {
            continue;
        }
        let mut paths: Vec<_> = operation.replaced_for.iter().map(String::as_str).collect();
        paths.sort_unstable();
        paths.dedup();
        let table = own_table(operation, providers);
        // A path may end in a map's key, which no rule can name.
        if table.is_some_and(|table| paths.iter().any(|path| table.field(path).is_none())) {
            continue;
        }
        let Some(kinds) = differences(operation, &paths).and_then(|pairs| narrowest_kinds(&pairs))
        else {
            continue;
        };
        let message = format!(
            "`{}` is replaced for {}, which looks like another spelling of the same value",
            operation.address,
            listed(operation.names.spell(&paths))
        );
        let help = layer(provider_name(plan, operation, providers), operation, &paths, kinds);
        let warning = Problem::warning(Code::LikelyRespelling, message).help(help);
        hazards.push(Hazard::new(warning, operation, Concern::Other));
    }
}

/// The stored and the written text wherever they differ, if each of the `paths` has such a place,
/// and no other difference.
fn differences<'o>(operation: &'o Operation, paths: &[&str]) -> Option<Vec<[&'o Value; 2]>> {
    let stored = &operation.before.as_ref()?.state;
    let written = operation.after.as_ref()?;
    let mut pairs = Vec::new();
    for path in paths {
        let old = path::values(stored, path);
        let new = path::values(written, path);
        if old.len() != new.len() || old == new {
            return None;
        }
        for (old, new) in old.into_iter().zip(new).filter(|(old, new)| old != new) {
            old.as_str().and(new.as_str())?;
            pairs.push([old, new]);
        }
    }
    (!pairs.is_empty()).then_some(pairs)
}

fn narrowest_kinds(pairs: &[[&Value; 2]]) -> Option<&'static [Kind<'static>]> {
    let none = Map::new();
    NARROW_KINDS.iter().copied().find(|kinds| {
        let field = optional("", Type::String).insensitive(kinds);
        pairs
            .iter()
            .all(|pair| NO_RULES.are_equivalent(&field, pair.map(|side| (side, &none)), &none))
    })
}

fn provider_name<'n>(
    plan: &Plan,
    operation: &'n Operation,
    providers: &[&Provider<'n>],
) -> &'n str {
    let known = providers.iter().find(|provider| provider.resource(&operation.type_name).is_some());
    let by_address = match plan.engine {
        Engine::Terraform => operation.provider.rsplit('/').next(),
        Engine::Pulumi => operation.type_name.split(':').next(),
    };
    known.map(|provider| provider.name()).or(by_address).unwrap_or_default()
}

fn layer(provider: &str, operation: &Operation, paths: &[&str], kinds: &[Kind<'_>]) -> String {
    let quoted = |text: &str| Value::from(text).to_json();
    let names: Vec<_> = kinds.iter().map(|kind| quoted(kind.name())).collect();
    let value = match &names[..] {
        [only] => only.clone(),
        several => format!("[{}]", several.join(", ")),
    };
    let mut lines = vec![
        "if the service takes both for one value, say so in a layer:".to_owned(),
        format!("name = {}", quoted(provider)),
        format!("[resources.{}.insensitive]", quoted(&operation.type_name)),
    ];
    lines.extend(paths.iter().map(|path| format!("{} = {value}", quoted(path))));
    lines.join("\n")
}
