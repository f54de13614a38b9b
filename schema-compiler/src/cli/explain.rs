//! `explain`

use std::ffi::OsString;
use std::path::Path;

use schema_engine::pulumi::bridge::{is_token, package_of};
use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::glob::PathGlob;
use schema_overlay::resolved::Resolved;
use schema_overlay::source::Layer;
use schema_runtime::wording::suggestion;
use serde::Serialize;

use super::report::{BOLD, FAINT, GREEN, Origin, PLAIN, Report};
use super::rules::{Layers, Purpose, Wanted};
use crate::explain::{self, ExplainedField, Rule, Stated};
use crate::mappings::help_for;
use crate::stack::bridged_type;

#[derive(clap::Args)]
#[command(override_usage = "schema-compiler explain [OPTIONS] [DIR] <TYPE> [PATH]")]
pub(super) struct Options {
    /// One provider's folder or a folder of them, which may be left out for the shipped overlays;
    /// the resource type; and a path, to show only the fields at and below it
    #[arg(value_name = "[DIR] TYPE [PATH]", required = true, num_args = 1..=3)]
    words: Vec<OsString>,
    #[command(flatten)]
    layers: Layers,
}

struct Subject {
    type_name: String,
    path: Option<PathGlob>,
}

#[derive(Serialize)]
struct JsonField {
    path: String,
    r#type: String,
    presence: &'static str,
    sensitive: bool,
    write_only: bool,
    same_as: Option<String>,
    rules: Vec<JsonRule>,
}

#[derive(Serialize)]
struct JsonRule {
    rule: &'static str,
    #[serde(flatten)]
    effective: JsonStated,
    overrides: Vec<JsonStated>,
}

#[derive(Serialize)]
struct JsonStated {
    value: String,
    layer: &'static str,
    #[serde(flatten)]
    origin: Origin,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    let Some((folder, subject)) = report.sink.keep(split(&options.words)) else { return };
    let packages = package_of(&subject.type_name)
        .map(|package| (package.to_owned(), Vec::new()))
        .into_iter()
        .collect();
    options.layers.with_tables(
        folder,
        &Wanted {
            texts: vec![&subject.type_name],
            packages,
            only_types: None,
            purpose: Purpose::Apply,
        },
        report,
        |project, providers, report| {
            let outcome = show(&subject, providers, &project.root, report);
            report.sink.keep(outcome);
        },
    );
}

/// Of two words, the first is the type only if it is spelled like one and names no file.
fn split(words: &[OsString]) -> Result<(Option<&Path>, Subject), Diagnostic> {
    let is_type = |word: &OsString| {
        let text = word.to_string_lossy();
        !Path::new(word).exists()
            && text.contains(['_', ':'])
            && !text.split(':').next().is_some_and(|start| start.contains(['/', '\\']))
    };
    let (folder, rest) = match words {
        [first, rest @ ..]
            if rest.len() == 2
                || rest.len() == 1 && !is_type(first)
                || Path::new(first).is_dir() =>
        {
            (Some(Path::new(first)), rest)
        }
        _ => (None, words),
    };
    let wrong = |cause: String| {
        Diagnostic::error(Code::Usage, cause).help("write `explain [DIR] TYPE [PATH]`")
    };
    let mut rest = rest.iter().map(|word| word.to_string_lossy().into_owned());
    let type_name = rest.next().ok_or_else(|| wrong("a folder is given, and no type".into()))?;
    let path = rest
        .next()
        .map(|path| PathGlob::parse(&path))
        .transpose()
        .map_err(|cause| wrong(cause.to_string()))?;
    Ok((folder, Subject { type_name, path }))
}

fn show(
    subject: &Subject,
    providers: &[Resolved<'_>],
    root: &Path,
    report: &mut Report,
) -> Result<(), Diagnostic> {
    let in_full = providers
        .iter()
        .find_map(|resolved| resolved.folder.mapping.as_ref()?.by_short_token(&subject.type_name));
    let bridged = bridged_type(providers, in_full.map_or(&subject.type_name, |each| &each.token))
        .map(|(_, bridged)| bridged);
    let name = bridged.map_or(&subject.type_name, |bridged| &bridged.name).as_str();
    let translated = subject
        .path
        .as_ref()
        .zip(bridged)
        .map(|(path, bridged)| bridged.fields().terraform_path(path.as_str()));
    let path = translated.and_then(|path| PathGlob::parse(&path).ok()).or(subject.path.clone());
    let (resolved, resource) = providers
        .iter()
        .find_map(|resolved| Some((resolved, resolved.resource(name)?)))
        .ok_or_else(|| {
            let names = providers
                .iter()
                .flat_map(|resolved| resolved.table.resources())
                .map(|resource| resource.name());
            let mappings =
                providers.iter().filter_map(|resolved| resolved.folder.mapping.as_deref());
            let tokens =
                mappings.flat_map(|mapping| mapping.types()).map(|each| each.token.as_str());
            let nearest = suggestion(
                name,
                names
                    .chain(tokens)
                    .filter(|other| !is_token(name) || package_of(other) == package_of(name)),
            );
            let help = nearest.or_else(|| help_for(name, providers));
            Diagnostic::error(Code::UNKNOWN_RESOURCE, format!("there is no resource type `{name}`"))
                .maybe_help(help)
        })?;
    let table = &resource.table;
    let fields = explain::fields(resolved.folder, resource, path.as_ref()).map_err(|_| {
        Diagnostic::error(Code::TooLarge, "the path stands for too many fields")
            .help("narrow its wildcards")
    })?;
    if let Some(path) = path.as_ref().filter(|_| fields.is_empty()) {
        let nearest = resolved.folder.blocks.nearest_field(&[resolved.folder.root_of(name)], path);
        return Err(Diagnostic::error(
            Code::UNKNOWN_FIELD,
            format!("`{name}` has no field `{path}`"),
        )
        .maybe_help(nearest));
    }
    let rules = describe_rules(explain::resource_rules(resource), root);
    let mut fields: Vec<_> = fields.into_iter().map(|field| describe_field(field, root)).collect();
    if let Some(bridged) = bridged {
        for path in fields
            .iter_mut()
            .flat_map(|field| [Some(&mut field.path), field.same_as.as_mut()])
            .flatten()
        {
            *path = bridged.fields().pulumi_path(path);
        }
        report.line(BOLD, format_args!("{}, whose rules are written for", bridged.token));
        report.member("token", &bridged.token);
    }

    let provider = resolved.table.name();
    let release = resolved.table.release();
    report.line(
        BOLD,
        format_args!("{name} ({provider} {release}, schema version {})", table.version()),
    );
    show_rules(&rules, report);
    report.line(PLAIN, "");
    for field in &fields {
        let marks = [(field.sensitive, ", sensitive"), (field.write_only, ", write-only")];
        let marks: String = marks.into_iter().filter(|(on, _)| *on).map(|(_, mark)| mark).collect();
        let twin = field.same_as.as_ref().map_or(String::new(), |first| format!("; as {first}"));
        report.line(
            PLAIN,
            format_args!("{}: {}, {}{marks}{twin}", field.path, field.r#type, field.presence),
        );
        show_rules(&field.rules, report);
    }
    report.member("type", &name);
    report.member("schema_version", &table.version());
    report.member("rules", &rules);
    report.member("fields", &fields);
    Ok(())
}

fn describe_field(
    ExplainedField { path, field, rules, same_as }: ExplainedField<'_>,
    root: &Path,
) -> JsonField {
    JsonField {
        path,
        r#type: field.ty().to_string(),
        presence: field.presence().name(),
        sensitive: field.is_sensitive(),
        write_only: field.is_write_only(),
        same_as,
        rules: describe_rules(rules, root),
    }
}

fn describe_rules(rules: Vec<Rule>, root: &Path) -> Vec<JsonRule> {
    let stated = |Stated { value, span }| JsonStated {
        value,
        layer: span.as_ref().map_or(Layer::Schema, |span| span.source.layer).name(),
        origin: Origin::new(span.as_ref(), root),
    };
    let each = |Rule { key, effective, overrides }| JsonRule {
        rule: key,
        effective: stated(effective),
        overrides: overrides.into_iter().map(stated).collect(),
    };
    rules.into_iter().map(each).collect()
}

fn show_rules(rules: &[JsonRule], report: &mut Report) {
    for JsonRule { rule, effective, overrides } in rules {
        report.line(GREEN, format_args!("    {rule} = {} ({})", effective.value, effective.origin));
        for JsonStated { value, origin, .. } in overrides {
            report.line(FAINT, format_args!("        over {value} ({origin})"));
        }
    }
}
