//! Gives a name to each autonamed field that the user left unset.

use hmac_sha256::Hash as Sha256;

use super::vacancy::{self, Vacancy};
use super::{NameRule, Occasion, Seed};
use crate::predicate::{Quantifier, Truth, exactly};
use crate::problem::{Code, Problem, Topic};
use crate::table::{Field, Resource};
use crate::value::{Map, Value, member};
use crate::{constraints, path};

pub(super) fn fill(
    resource: &Resource<'_>,
    logical_name: &str,
    occasion: Occasion<'_>,
    seed: &Seed,
    raw_inputs: &mut Map,
    problems: &mut Vec<Problem>,
) {
    // One at a time, so that a name can rule out the next.
    let count = vacancy::find(resource, raw_inputs, |field| field.naming.is_some()).len();
    let mut passed_over = 0;
    for _ in 0..count {
        let vacancies = vacancy::find(resource, raw_inputs, |field| field.naming.is_some());
        let Some(vacancy) = vacancies.get(passed_over) else { break };
        let name =
            name_for(resource, vacancy, logical_name, occasion, seed).unwrap_or_else(|problem| {
                let message = format!("`{}`: {}", vacancy.path(), problem.message);
                problems.push(Problem { message, ..problem }.about(Topic::Name(vacancy.path())));
                Value::Null
            });
        let block = vacancy.element.location.clone();
        let field = vacancy.field.name;
        match block.block_in_mut(raw_inputs).filter(|_| !name.is_null()) {
            Some(members) => drop(members.insert(field.to_owned(), name)),
            None => passed_over += 1,
        }
    }
}

fn name_for(
    resource: &Resource<'_>,
    vacancy: &Vacancy<'_, '_>,
    logical_name: &str,
    occasion: Occasion<'_>,
    seed: &Seed,
) -> Result<Value, Problem> {
    if constraints::is_ruled_out(resource, &vacancy.path(), &vacancy.element.nesting) {
        return Ok(Value::Null);
    }
    let stored = match occasion {
        Occasion::Create => None,
        Occasion::Update(stored) | Occasion::Replace(stored) => [&stored.state]
            .into_iter()
            .chain(&stored.inputs)
            .find_map(|source| stored_name(source, vacancy)),
    };
    if let (Occasion::Update(_), Some(name)) = (occasion, &stored) {
        return Ok(name.clone());
    }
    let rule = NameRule::new(vacancy.field.naming.unwrap_or_default()).map_err(|cause| {
        Problem::error(Code::InvalidTable, format!("a character set is wrong: {}", cause.message))
    })?;
    // The object has some name, though the state does not say which, and a new one would replace it.
    if let Occasion::Update(stored) = occasion
        && rule.is_for_own_name
        && vacancy.element.location.block_in(&stored.state).is_some()
    {
        return Ok(Value::Null);
    }
    let Some(suffix) = suffix(resource, &rule, vacancy.element.nesting[0]) else {
        return Ok(Value::Unknown);
    };
    let old_name = stored.as_ref().and_then(Value::as_str);
    let context = [
        resource.name,
        logical_name,
        &vacancy.location().to_string(),
        old_name.unwrap_or_default(),
    ];
    rule.generate(logical_name, suffix, old_name, random_numbers(seed, &context)?)
        .map(Value::String)
}

/// A name that leaves a secret block takes the mark along.
fn stored_name(source: &Map, vacancy: &Vacancy<'_, '_>) -> Option<Value> {
    let block = &vacancy.element.location;
    let name = member(block.block_in(source)?, vacancy.field.name).clone();
    let name = Some(name).filter(|name| !name.is_null() && !name.is_blank())?;
    Some(if block.is_secret_in(source) { name.into_secret() } else { name })
}

/// The suffix of a name, unless its condition is unknown.
fn suffix<'a>(resource: &Resource<'_>, rule: &NameRule<'a>, raw_inputs: &Map) -> Option<&'a str> {
    let mut truth = Truth::Holds;
    for (path, test) in rule.suffix_when {
        let default = resource.field(path).and_then(Field::literal_default);
        let mut values = path::values(raw_inputs, path);
        values.extend(&default);
        truth = truth.min(test.judge(Quantifier::First, &values, &exactly).unwrap_or(Truth::Fails));
    }
    match truth {
        Truth::Holds => Some(rule.suffix),
        Truth::Fails => Some(""),
        Truth::Undecided => None,
    }
}

/// SHA-256 in counter mode. Seeded names depend on this layout, so it must not change.
fn random_numbers(seed: &Seed, context: &[&str]) -> Result<impl FnMut() -> u64 + use<>, Problem> {
    let mut entropy = [0; 32];
    let seed = match seed {
        Seed::Fixed(bytes) => bytes.as_slice(),
        Seed::Random => {
            getrandom::fill(&mut entropy).map_err(|error| {
                Problem::error(Code::NameInvalid, format!("the system gave no randomness: {error}"))
            })?;
            &entropy
        }
    };
    let mut base = Sha256::new();
    for part in [seed].into_iter().chain(context.iter().map(|text| text.as_bytes())) {
        base.update((part.len() as u64).to_be_bytes());
        base.update(part);
    }
    let mut counter = 0u64;
    Ok(move || {
        counter += 1;
        let mut hash = base;
        hash.update(counter.to_be_bytes());
        let digest = hash.finalize();
        digest[..8].iter().fold(0, |number, byte| number << 8 | u64::from(*byte))
    })
}
