//! The cure for each finding, ready to paste.

mod modules;
mod state;

use std::collections::{BTreeMap, HashSet};

use modules::ModuleMoves;
use schema_engine::Engine;
use schema_engine::plan::{Operation, Plan};
use schema_engine::terraform::address::{steps, without_keys};
use schema_runtime::Value;
use schema_runtime::document::pulumi::Urn;
use schema_runtime::wording::printable;
use state::State;

use crate::hazard::{Concern, Hazard};
use crate::in_shell;

/// One of Terraform's `moved` blocks.
pub struct MovedBlock {
    /// Its HCL.
    pub text: String,
    /// No finding that calls for it is sure.
    pub is_guess: bool,
}

/// How an object passes from one record to another with no delete.
enum Handover {
    /// From and to, in the program.
    Declared([String; 2]),
    InState,
    /// The heir has it already, or will write over it.
    Forgotten,
}

/// Gives each finding that is about two resources its help. Commands on the state build on each
/// other, so the findings that have them come last, in the order in which to run them.
pub(crate) fn prescribe(plan: &Plan, hazards: &mut Vec<Hazard<'_>>) -> Vec<MovedBlock> {
    let modules = ModuleMoves::new(plan, hazards);
    let mut state = State::new(plan);
    let mut claimed = HashSet::new();
    let mut blocks = BTreeMap::new();
    let mut in_state = Vec::new();
    let mut done = Vec::new();
    // A guess must not take an heir from a finding that is sure.
    hazards.sort_by_key(|hazard| hazard.handover().is_some_and(|(_, is_sure)| !is_sure));
    for mut hazard in hazards.drain(..) {
        let doomed = hazard.subject;
        if let Concern::Twin(first) = hazard.concern
            && hazard.finding.is_error()
        {
            hazard.finding = hazard.finding.help(merge(plan, first, doomed));
        }
        let Some((heir, is_sure)) = hazard.handover() else {
            done.push(hazard);
            continue;
        };
        let is_unclaimed = claimed.insert(heir.key());
        let help = match modules
            .of(doomed, heir)
            .map_or_else(|| handover(plan, doomed, heir), Handover::Declared)
        {
            _ if doomed.is_deposed => deposed(plan.engine).to_owned(),
            Handover::Declared(_) | Handover::InState if !is_unclaimed && !is_sure => {
                "no cure is known, since another finding has a move to the same place".to_owned()
            }
            Handover::Declared(pair) if is_unclaimed => {
                let text = moved(plan.engine, &pair);
                *blocks.entry(text.clone()).or_insert(false) |= is_sure;
                declare_move(plan.engine, &text, heir)
            }
            Handover::InState if is_unclaimed && is_sure => {
                in_state.push((hazard, heir));
                continue;
            }
            Handover::InState if is_unclaimed => state.guess_move(doomed, heir),
            _ => {
                if is_sure {
                    state.vacate(doomed);
                }
                let import = import(plan, doomed, heir).filter(|_| !hazard.is_guarded);
                let import = import.unwrap_or_default();
                format!("let go of it without a delete{}{import}", forget(plan, doomed))
            }
        };
        hazard.finding =
            hazard.finding.help(if is_sure { help } else { format!("if it is, {help}") });
        done.push(hazard);
    }
    done.extend(state.move_all(in_state));
    *hazards = done;
    blocks.retain(|_, _| plan.engine == Engine::Terraform);
    blocks.into_iter().map(|(text, is_sure)| MovedBlock { text, is_guess: !is_sure }).collect()
}

/// Whether the engine takes a declared move from one to the other.
pub(crate) fn can_move(plan: &Plan, doomed: &Operation, heir: &Operation) -> bool {
    // With an alias beside `import`, Pulumi may import again and delete the old record's object.
    let is_refused = doomed.is_deposed || plan.engine == Engine::Pulumi && heir.imports;
    !is_refused && matches!(handover(plan, doomed, heir), Handover::Declared(_))
}

fn handover(plan: &Plan, doomed: &Operation, heir: &Operation) -> Handover {
    if !(heir.creates || heir.imports) || doomed.type_name != heir.type_name {
        return Handover::Forgotten;
    }
    // An engine refuses or ignores a declared move from a name in use, or to one that the state
    // has.
    let is_in_use =
        doomed.after.is_some() || heir.is_stored() || doomed.stored_at != doomed.address;
    let names_its_block = doomed.is_declared
        && steps(&doomed.address).last().is_some_and(|step| step.key.is_empty())
        && without_keys(&doomed.address) != without_keys(&heir.address);
    let parents = [doomed, heir].map(|each| Urn::parse(&each.address).map(|urn| urn.parent));
    match is_in_use || names_its_block {
        // A rename in Pulumi's state cannot give it another parent.
        true if plan.engine == Engine::Pulumi && parents[0] != parents[1] => Handover::Forgotten,
        true => Handover::InState,
        false => Handover::Declared([doomed.address.clone(), heir.address.clone()]),
    }
}

fn merge(plan: &Plan, first: &Operation, second: &Operation) -> String {
    match [second, first].into_iter().find(|operation| !operation.is_stored()) {
        // A preview shows a resource that `--target` leaves out as unchanged, even if it has left
        // the program.
        Some(newcomer)
            if plan.engine == Engine::Pulumi && (first.is_stored() || second.is_stored()) =>
        {
            let keeper = if first.is_stored() { first } else { second };
            let alias = moved(plan.engine, &[keeper.stored_at.clone(), newcomer.address.clone()]);
            format!(
                "if the program has both, merge them into `{}`. If that has left it, and only `--target` keeps it, {}",
                keeper.address,
                declare_move(plan.engine, &alias, newcomer)
            )
        }
        Some(newcomer) => {
            format!("merge them into one, and take `{}` out of the program", newcomer.address)
        }
        None => format!(
            "merge them into one, take `{}` out of the program, and let go of it without a delete{}",
            second.address,
            removed(plan, second).unwrap_or_else(|| forget_in_state(plan, second))
        ),
    }
}

/// An address is HCL already, but older engines left a key's `${` and `%{` as they were.
fn hcl(address: &str) -> String {
    let mut escaped = String::new();
    for piece in printable(address).split_inclusive('{') {
        match piece.as_bytes() {
            [.., b'$', b'$', b'{'] | [.., b'%', b'%', b'{'] => escaped += piece,
            [.., b'$' | b'%', b'{'] => {
                escaped.extend([&piece[..piece.len() - 1], &piece[piece.len() - 2..]])
            }
            _ => escaped += piece,
        }
    }
    escaped
}

fn quoted(text: &str) -> Value {
    Value::from(text)
}

pub(crate) fn moved(engine: Engine, [from, to]: &[String; 2]) -> String {
    if engine == Engine::Terraform {
        return format!("moved {{\n  from = {}\n  to   = {}\n}}", hcl(from), hcl(to));
    }
    // Every language takes a URN, and YAML nothing else.
    format!("aliases: [{}]", quoted(from))
}

fn declare_move(engine: Engine, text: &str, heir: &Operation) -> String {
    const ADVICE: &str = "tell the engine that it has moved";
    match engine {
        Engine::Terraform if heir.imports => {
            format!("{ADVICE}:\n{text}\n# and remove the import block")
        }
        Engine::Terraform => format!("{ADVICE}:\n{text}"),
        Engine::Pulumi => {
            // With both, the engine may import it again and delete the old record's object.
            let import = if heir.imports { "remove its option `import`, and " } else { "" };
            format!(
                "{ADVICE}. In `{}`, {import}add this alias to any that it has:\n{text}",
                heir.address
            )
        }
    }
}

/// How to drop a record, as a clause that goes on from a sentence.
fn forget(plan: &Plan, doomed: &Operation) -> String {
    let has_left = !doomed.is_declared && doomed.after.is_none();
    removed(plan, doomed).filter(|_| has_left).unwrap_or_else(|| forget_in_state(plan, doomed))
}

/// A heir of another type takes no move, and its create would be refused.
fn import(plan: &Plan, doomed: &Operation, heir: &Operation) -> Option<String> {
    if !heir.creates || heir.imports || doomed.type_name == heir.type_name {
        return None;
    }
    // An ID may hold a secret field, and the heir's type may want another form of it.
    Some(match plan.engine {
        Engine::Terraform => format!(
            "\n# and adopt it, by the ID that the new type's docs give:\nimport {{\n  to = {}\n  id = \"ID\"\n}}",
            hcl(&heir.address)
        ),
        Engine::Pulumi => {
            format!("\nThen adopt it, with the option `import` in `{}`", heir.address)
        }
    })
}

/// A `removed` block cannot name one instance.
fn removed(plan: &Plan, doomed: &Operation) -> Option<String> {
    let is_whole_block =
        plan.engine == Engine::Terraform && without_keys(&doomed.address) == doomed.stored_at;
    is_whole_block.then(|| {
        format!(
            ":\nremoved {{\n  from = {}\n  lifecycle {{\n    destroy = false\n  }}\n}}",
            hcl(&doomed.address)
        )
    })
}

fn forget_in_state(plan: &Plan, doomed: &Operation) -> String {
    if doomed.has_dependents {
        // `state delete` refuses it, or takes their records along.
        return ". Others depend on it, so first run `pulumi up` on the program as it was, with this in its options:\n\
                retainOnDelete: true"
            .to_owned();
    }
    let verb = if plan.engine == Engine::Terraform { "rm" } else { "delete" };
    format!(":\n{} state {verb} {}", plan.program, in_shell(&doomed.stored_at))
}

fn deposed(engine: Engine) -> &'static str {
    match engine {
        Engine::Terraform => {
            "no block or command is known to drop a deposed object alone. `schema-proxy run` skips its delete if the type has `guard_deletes`"
        }
        Engine::Pulumi => {
            "take its entry with `\"delete\": true` out of the state, with `pulumi stack export` and `pulumi stack import`"
        }
    }
}

pub(crate) fn delete_first(engine: Engine, replaced: &Operation) -> &'static str {
    match engine {
        Engine::Pulumi if replaced.imports => {
            "remove its option `import`, since the stack has the object already"
        }
        Engine::Terraform => {
            "remove `create_before_destroy` from it, and from every resource that depends on it"
        }
        Engine::Pulumi => "give it the option `deleteBeforeReplace: true`",
    }
}

pub(crate) fn ignore(engine: Engine, fields: &[String]) -> String {
    let advice =
        "spell it as the state does, or ignore it for this run, which would hide a real change too";
    match engine {
        Engine::Terraform => {
            format!("{advice}:\nlifecycle {{\n  ignore_changes = [{}]\n}}", hcl(&fields.join(", ")))
        }
        Engine::Pulumi => {
            format!(
                "{advice}:\nignoreChanges: {}",
                Value::List(fields.iter().map(|field| quoted(field)).collect())
            )
        }
    }
}
