//! The diff, against plain equality.

use std::hint::black_box;

use schema_runtime::table::{Block, Field, Kind, Resource, Type, computed, optional};
use schema_runtime::{Desired, Map, Occasion, Prepared, Seed, Stored, Upgraded, Value};
use serde_json::{Value as Json, json};

use crate::measure::{function, in_turns};
use crate::{Result, Setup, row};

static RULE: Block = Block::new(&[
    optional("cidr", Type::String),
    optional("description", Type::String),
    optional("from", Type::Number),
    optional("protocol", Type::String),
    optional("to", Type::Number),
]);
static GROUP: Resource =
    Resource::new("group", &Block::new(&[optional("rules", Type::Set(&Type::Block(&RULE)))]));

fn members(json: &Json) -> Result<Map> {
    Ok(Value::from_json(&json.to_string())?.as_map().ok_or("not an object")?.clone())
}

fn sides(table: &Resource<'_>, state: &Json, inputs: &Json) -> Result<(Upgraded, Prepared)> {
    let stored = table.upgrade(&Stored::new(table.name(), "a", members(state)?))?;
    let prepared = table.prepare(
        &Desired::new(table.name(), "a", members(inputs)?),
        Occasion::Update(&stored),
        &Seed::Random,
    )?;
    Ok((stored, prepared))
}

fn is_unchanged(table: &Resource<'_>, (stored, prepared): &(Upgraded, Prepared)) -> bool {
    table.diff(black_box(stored), black_box(prepared)).is_ok_and(|diff| diff.changes.is_empty())
}

/// In order, and shuffled.
fn rules(count: usize) -> [Json; 2] {
    const STRIDE: usize = 7919;
    let rule = |n: usize| json!({"cidr": format!("10.{}.{}.0/24", n / 256, n % 256), "description": format!("rule {n}"), "from": n, "protocol": "tcp", "to": n + 1});
    [1, STRIDE].map(
        |stride| json!({"rules": (0..count).map(|n| rule(n * stride % count)).collect::<Vec<_>>()}),
    )
}

pub(crate) fn shuffled_set_alone(count: usize) -> Result<()> {
    let [ordered, shuffled] = rules(count);
    let sides = sides(&GROUP, &ordered, &shuffled)?;
    function(20, || is_unchanged(&GROUP, &sides)).map(drop)
}

pub(crate) fn partial_set_alone(count: usize) -> Result<()> {
    static PORT: Block = Block::new(&[
        computed("address", Type::String),
        computed("name", Type::String),
        computed("number", Type::Number),
    ]);
    static SWITCH: Resource =
        Resource::new("switch", &Block::new(&[optional("ports", Type::Set(&Type::Block(&PORT)))]));
    let port = |n: usize| json!({"address": format!("10.0.{}.{}", n / 256, n % 256), "name": format!("port {n}"), "number": n});
    let one_field = |n: usize| {
        let name = PORT.fields()[n % 3].name();
        json!({name: port(n)[name]})
    };
    let state: Json = (0..count).map(port).collect();
    let inputs: Json = (0..count).rev().map(one_field).collect();
    let sides = sides(&SWITCH, &json!({"ports": state}), &json!({"ports": inputs}))?;
    function(20, || is_unchanged(&SWITCH, &sides)).map(drop)
}

pub(crate) fn run(_: &Setup) -> Result<()> {
    let field = |n: usize| -> (Field<'static>, Json) {
        let name = format!("field_{n:02}").leak();
        match n % 6 {
            0 => (optional(name, Type::String).insensitive(&[Kind::Case]), json!("WestEurope")),
            1 => (optional(name, Type::Number), json!(n)),
            2 => (optional(name, Type::Bool), json!(true)),
            3 => (optional(name, Type::Set(&Type::String)), json!(["alpha", "beta", "gamma"])),
            4 => (
                optional(name, Type::Map(&Type::String)),
                json!({"team": "storage", "stage": "production"}),
            ),
            _ => (
                optional(name, Type::String).replaces(),
                json!(format!("projects/example/things/{n}")),
            ),
        }
    };
    let (fields, values): (Vec<_>, Vec<_>) = (0..30).map(field).unzip();
    let values =
        Json::Object(fields.iter().map(|field| field.name().to_owned()).zip(values).collect());
    let block = Block::new(&fields);
    let table = Resource::new("thing", &block);
    let copy = values.clone();
    let both = sides(&table, &values, &values)?;
    let [equality, patch, diff] = in_turns([
        &|| function(20_000, || black_box(&values) == black_box(&copy)),
        &|| function(20_000, || json_patch::diff(black_box(&values), black_box(&copy)).is_empty()),
        &|| function(20_000, || is_unchanged(&table, &both)),
    ])?;
    let measured = format!(
        "{:.2} times `Value ==`, {:.2} times `json_patch::diff`",
        diff.seconds / equality.seconds,
        diff.seconds / patch.seconds
    );
    row("diff of an unchanged 30-field resource", measured, "3, under 1");

    let [ordered, shuffled] = rules(1000);
    let both = sides(&GROUP, &ordered, &shuffled)?;
    let copy = ordered.clone();
    let [equality, diff] =
        in_turns([&|| function(100, || black_box(&ordered) == black_box(&copy)), &|| {
            function(100, || is_unchanged(&GROUP, &both))
        }])?;
    row(
        "diff of a shuffled set of 1,000 blocks",
        format!("{:.1} times `==` on the unshuffled list", diff.seconds / equality.seconds),
        "20",
    );
    Ok(())
}
