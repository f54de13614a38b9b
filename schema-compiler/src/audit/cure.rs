//! The cure for each finding, ready to paste.

use schema_overlay::diagnostic::printable;
use schema_overlay::model::Engine;
use schema_runtime::Value;
use schema_runtime::internal::Urn;

use super::Operation;
use super::terraform::without_keys;

/// An address is HCL already, but older engines left a key's `${` and `%{` as they were.
fn hcl(address: &str) -> String {
    let mut escaped = String::new();
    for piece in printable(address).split_inclusive('{') {
        match piece.as_bytes() {
            [.., b'$', b'$', b'{'] | [.., b'%', b'%', b'{'] => escaped += piece,
            [.., b'$' | b'%', b'{'] => escaped.extend([&piece[..piece.len() - 1], &piece[piece.len() - 2..]]),
            _ => escaped += piece,
        }
    }
    escaped
}

fn quoted(text: &str) -> Value {
    Value::from(text)
}

pub(super) fn moved(engine: Engine, from: &Operation, to: &Operation) -> String {
    if engine == Engine::Terraform {
        let note = if to.imports { "\n# and remove the import block" } else { "" };
        return format!("moved {{\n  from = {}\n  to   = {}\n}}{note}", hcl(&from.address), hcl(&to.address));
    }
    let (old, new) = (Urn::parse(&from.address), Urn::parse(&to.address));
    let alias = match old.zip(new).filter(|(old, new)| old.parent == new.parent) {
        Some((old, _)) => format!("{{ name: {} }}", quoted(old.name)),
        None => quoted(&from.address).to_string(),
    };
    format!("aliases: [{alias}]\n// in the options of {}", quoted(&to.address))
}

fn in_shell(text: &str) -> String {
    format!("'{}'", printable(text).replace('\'', r"'\''"))
}

pub(super) fn move_in_state(engine: Engine, from: &Operation, to: &Operation) -> String {
    let (command, target) = match engine {
        Engine::Terraform => ("tofu state mv", to.address.as_str()),
        Engine::Pulumi => ("pulumi state rename", Urn::parse(&to.address).map_or("", |urn| urn.name)),
    };
    format!("{command} {} {}", in_shell(&from.stored_at), in_shell(target))
}

pub(super) fn forget_in_state(engine: Engine, doomed: &Operation) -> String {
    let command = if engine == Engine::Terraform { "tofu state rm" } else { "pulumi state delete" };
    format!("{command} {}", in_shell(&doomed.stored_at))
}

pub(super) fn forget(engine: Engine, doomed: &Operation) -> String {
    // A `removed` block cannot name one instance.
    if engine == Engine::Pulumi || without_keys(&doomed.address) != doomed.address {
        return forget_in_state(engine, doomed);
    }
    format!("removed {{\n  from = {}\n  lifecycle {{\n    destroy = false\n  }}\n}}", hcl(&doomed.address))
}

pub(super) fn deposed(engine: Engine) -> &'static str {
    match engine {
        Engine::Terraform => "take the deposed object out of the state with `tofu state pull` and `tofu state push`",
        Engine::Pulumi => "take the entry marked `delete` out of the state with `pulumi state edit`",
    }
}

pub(super) fn delete_first(engine: Engine) -> &'static str {
    match engine {
        Engine::Terraform => "remove `create_before_destroy` from it, and from every resource that depends on it",
        Engine::Pulumi => "give it the option `deleteBeforeReplace: true`",
    }
}

pub(super) fn ignore(engine: Engine, fields: &[&str]) -> String {
    let advice = "spell it as the state does, or ignore it for this run, which would hide a real change too";
    match engine {
        Engine::Terraform => format!("{advice}:\nlifecycle {{\n  ignore_changes = [{}]\n}}", hcl(&fields.join(", "))),
        Engine::Pulumi => {
            format!("{advice}:\nignoreChanges: {}", Value::List(fields.iter().map(|field| quoted(field)).collect()))
        }
    }
}
