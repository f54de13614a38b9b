//! Seeded nonsense from both sides. Every call gets an answer or the proxy's own error, and nothing
//! panics.

use std::sync::Mutex;

use fastrand::Rng;
use rmpv::Value as Packed;
use serde_json::json;

use crate::session::Session;
use crate::support::toy::{self, APPLY, PLAN, SCHEMA, UPGRADE, VALIDATE};
use crate::support::wire::{field, number, pack, packed};

const NAMES: [&str; 12] = [
    "colour", "id", "key", "name", "note", "parts", "prefix", "size", "spares", "label", "count",
    "",
];
const TEXTS: [&str; 8] = [
    "",
    "red",
    "RED",
    "key",
    "a62f2225bf70bfaccbc7f1ef2a397836717377de",
    "1e999999",
    "İ\0",
    "\"string\"",
];
const TYPES: [&str; 10] = [
    r#""string""#,
    r#""number""#,
    r#""dynamic""#,
    r#"["list","string"]"#,
    r#"["set",["object",{"label":"string"}]]"#,
    r#"["list",["object",{"label":"string","":"bool"},["label"]]]"#,
    r#"["map",["tuple",["string",7]]]"#,
    r#"["list"]"#,
    "[[",
    "",
];

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn any_value(rng: &mut Rng, depth: u8) -> Packed {
    match rng.u8(..if depth == 0 { 8 } else { 11 }) {
        0 => Packed::Nil,
        1 => rng.bool().into(),
        2 => rng.u64(..).into(),
        3 => pick(rng, &[f64::NAN, f64::INFINITY, -0.0, 1e308, 0.1]).into(),
        4 => Packed::Ext(rng.i8(..), vec![0]),
        5..8 => pick(rng, &TEXTS).into(),
        8 => {
            Packed::Array(vec![Packed::Binary(pick(rng, &TYPES).into()), any_value(rng, depth - 1)])
        }
        9 => Packed::Array((0..rng.u8(..4)).map(|_| any_value(rng, depth - 1)).collect()),
        _ => Packed::Map(
            (0..rng.u8(..4))
                .map(|_| (pick(rng, &NAMES).into(), any_value(rng, depth - 1)))
                .collect(),
        ),
    }
}

fn spoil(rng: &mut Rng, value: &mut Packed) {
    match value {
        _ if rng.u8(..10) == 0 => *value = any_value(rng, 3),
        Packed::Array(items) => items.iter_mut().for_each(|item| spoil(rng, item)),
        Packed::Map(members) => members.iter_mut().for_each(|(_, member)| spoil(rng, member)),
        _ => {}
    }
}

fn sound_box(rng: &mut Rng) -> serde_json::Value {
    let count = rng.usize(..3);
    let mut text = || json!(rng.bool().then(|| pick(rng, &TEXTS[..5])));
    let parts: Vec<_> = (0..count).map(|_| json!({"label": text(), "count": 1})).collect();
    toy::a_box(
        json!({"colour": text(), "key": text(), "name": text(), "note": text(), "parts": parts, "spares": parts}),
    )
}

/// Mostly sound, so that the rules are reached.
fn any_box(rng: &mut Rng, tag: u32) -> Vec<u8> {
    let mut value = if rng.u8(..8) == 0 { Packed::Nil } else { pack(&sound_box(rng)) };
    spoil(rng, &mut value);
    packed(tag, &value)
}

fn damaged(rng: &mut Rng, mut bytes: Vec<u8>) -> Vec<u8> {
    let at = rng.usize(..bytes.len().max(1));
    match (rng.u8(..20), bytes.get_mut(at)) {
        (0, _) => bytes.truncate(at),
        (1, Some(byte)) => *byte = rng.u8(..),
        _ => {}
    }
    bytes
}

fn any_attribute(rng: &mut Rng, depth: u8) -> Vec<u8> {
    let mut attribute = [field(1, pick(rng, &NAMES)), field(2, pick(rng, &TYPES))].concat();
    [4, 5, 6, 7, 11].into_iter().for_each(|flag| attribute.extend(number(flag, rng.u64(..2))));
    if depth > 0 && rng.bool() {
        let members: Vec<_> =
            (0..rng.u8(..3)).flat_map(|_| field(1, any_attribute(rng, depth - 1))).collect();
        attribute.extend(field(10, [members, number(3, rng.u64(..8))].concat()));
    }
    attribute
}

fn any_block(rng: &mut Rng, depth: u8) -> Vec<u8> {
    let mut attributes = toy::attributes();
    attributes.retain(|_| rng.u8(..4) > 0);
    attributes.extend((0..rng.u8(..4)).map(|_| any_attribute(rng, 2)));
    rng.shuffle(&mut attributes);
    let mut block = toy::block(&attributes);
    for _ in 0..rng.u8(..=depth) {
        let nested = [
            field(1, pick(rng, &NAMES)),
            field(2, any_block(rng, depth - 1)),
            number(3, rng.u64(..8)),
        ];
        block.extend(field(3, nested.concat()));
    }
    block
}

fn any_request(rng: &mut Rng, method: &str) -> Vec<u8> {
    let mut state = sound_box(rng);
    state[pick(rng, &["color", "password", "parts"])] = json!(pick(rng, &TEXTS));
    let rest = match method {
        UPGRADE => {
            [number(2, rng.u64(..3)), field(3, field(1, damaged(rng, state.to_string().into())))]
                .concat()
        }
        PLAN | APPLY => [any_box(rng, 2), any_box(rng, 3), any_box(rng, 4)].concat(),
        _ => any_box(rng, 2),
    };
    damaged(rng, [field(1, "toy_box"), rest].concat())
}

/// How many of the calls were answered.
fn run(seed: u64, schema: Vec<u8>, calls: usize) -> usize {
    let answers = Mutex::new(Rng::with_seed(!seed));
    let session = Session::of(move |method, _| {
        let rng = &mut *answers.lock().unwrap();
        let answer = any_box(rng, 1);
        Ok(match method {
            SCHEMA => schema.clone(),
            VALIDATE => Vec::new(),
            _ => damaged(rng, answer),
        })
    });
    let rng = &mut Rng::with_seed(seed);
    let mut answered = 0;
    for call in 0..calls {
        let method = pick(
            rng,
            &[SCHEMA, "ConfigureProvider", VALIDATE, UPGRADE, PLAN, PLAN, PLAN, APPLY, APPLY],
        );
        let outcome = session.call(method, &any_request(rng, method));
        let response = outcome.unwrap_or_else(|status| {
            panic!("seed {seed}, call {call}, {method}: {status}\n{}", session.log())
        });
        answered +=
            usize::from(!String::from_utf8_lossy(&response).contains("a message cannot be read"));
    }
    assert_eq!(session.log(), "", "seed {seed}");
    answered
}

#[test]
fn no_value_brings_the_proxy_down() {
    assert!(run(0, toy::schema(&toy::block(&toy::attributes())), 600) > 300);
}

#[test]
fn no_schema_brings_the_proxy_down() {
    let schema = |rng: &mut Rng| {
        let schema = toy::schema(&any_block(rng, 2));
        damaged(rng, schema)
    };
    assert!(
        (1..=30).map(|seed| run(seed, schema(&mut Rng::with_seed(seed)), 30)).sum::<usize>() > 450
    );
}

#[test]
fn no_depth_brings_the_proxy_down() {
    let deep_object = (0..2000)
        .fold(Vec::new(), |inner, _| [field(1, "parts"), field(10, field(1, inner))].concat());
    let deep_block = (0..2000)
        .fold(Vec::new(), |inner, _| field(3, [field(1, "parts"), field(2, inner)].concat()));
    for block in [toy::block(&[deep_object]), deep_block] {
        assert!(run(0, toy::schema(&block), 30) < 30);
    }
    let deep_type = [field(1, "parts"), field(2, r#"["list","#.repeat(100_000))].concat();
    assert!(run(0, toy::schema(&toy::block(&[deep_type])), 30) > 15);

    let session = Session::toy();
    let deep_value = field(1, [vec![0x91; 100_000], vec![0xc0]].concat());
    let response =
        session.call(PLAN, &[field(1, "toy_box"), field(2, deep_value)].concat()).unwrap();
    assert!(String::from_utf8_lossy(&response).contains("a message cannot be read"));
}
