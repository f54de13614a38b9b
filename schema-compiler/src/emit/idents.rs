//! Upstream's names as Rust's, which are also safe as file names.

use std::collections::HashSet;

use heck::ToSnakeCase;
use schema_overlay::model::{Engine, Release};
use schema_runtime::Provider;

const LONGEST: usize = 120;
/// Not even a raw identifier can be one of these. `mod` would be the module list's own file.
const UNUSABLE: [&str; 4] = ["crate", "mod", "self", "super"];

pub(super) const DATA_SOURCES_MODULE: &str = "data_sources";

/// Where a resource's table is, within its provider's module.
pub(super) struct Module {
    pub(super) parent: Option<String>,
    pub(super) name: String,
}

/// ASCII letters, digits and underscores, and no digit first.
pub(super) fn snake(name: &str) -> String {
    let ascii: String = name
        .chars()
        .take(LONGEST)
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
        .collect();
    match ascii.to_snake_case() {
        name if name.is_empty() => "unnamed".into(),
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("_{name}"),
        name if UNUSABLE.contains(&name.as_str()) => format!("{name}_"),
        name => name,
    }
}

pub(super) fn escaped(name: &str) -> String {
    // `syn` does not know the edition, and so takes `gen` for a plain word.
    if name != "gen" && syn::parse_str::<syn::Ident>(name).is_ok() {
        name.to_owned()
    } else {
        format!("r#{name}")
    }
}

/// The name of a provider's module. `hooks` is taken by the maintainer's own, beside the
/// providers'.
pub(crate) fn provider_module(name: &str) -> String {
    Some(snake(name)).filter(|module| module != "hooks").unwrap_or_else(|| "hooks_".into())
}

/// `name`, or else the first of `name_2`, `name_3` and so on that is not taken.
pub(super) fn unique(name: String, mut take: impl FnMut(&str) -> bool) -> String {
    let numbered = (2..).map(|number: usize| format!("{}_{number}", name.trim_end_matches('_')));
    [name.clone()].into_iter().chain(numbered).find(|candidate| take(candidate)).unwrap_or_default()
}

/// For each resource in order. Of two whose names collide, the one that was spelled so already
/// keeps the name.
pub(super) fn resource_modules(provider: &Provider<'_>, release: &Release) -> Vec<Module> {
    let split = |name| match release.engine {
        Engine::Terraform => (None, without_prefix(name, &release.provider)),
        Engine::Pulumi => split_token(name),
    };
    let parts: Vec<_> =
        provider.resources().iter().map(|resource| split(resource.name())).collect();
    let mut modules: Vec<_> = parts
        .iter()
        .map(|(parent, name)| Module { parent: parent.map(snake), name: snake(name) })
        .collect();
    let mut taken: HashSet<_> =
        modules.iter().filter_map(|module| Some((None, module.parent.clone()?))).collect();
    if !provider.data_sources().is_empty() {
        taken.insert((None, DATA_SOURCES_MODULE.to_owned()));
    }
    let mut order: Vec<_> = (0..modules.len()).collect();
    order.sort_by_key(|at| modules[*at].name != parts[*at].1);
    for at in order {
        let Module { parent, name } = &mut modules[at];
        *name = unique(name.clone(), |name| taken.insert((parent.clone(), name.to_owned())));
    }
    modules
}

/// A provider such as `cloud-beta` names its resources `cloud_...`.
pub(crate) fn without_prefix<'n>(name: &'n str, provider: &str) -> &'n str {
    let prefixes = [provider, provider.split('-').next().unwrap_or(provider)];
    prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)?.strip_prefix('_')).unwrap_or(name)
}

/// The module and name in `package:module/fileName:Name`.
fn split_token(token: &str) -> (Option<&str>, &str) {
    let [_, module, name] = token.splitn(3, ':').collect::<Vec<_>>()[..] else {
        return (None, token);
    };
    let module = module
        .rsplit_once('/')
        .filter(|(_, file)| file.eq_ignore_ascii_case(name))
        .map_or(module, |(outer, _)| outer);
    (Some(module).filter(|module| !matches!(*module, "" | "index")), name)
}
