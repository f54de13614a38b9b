//! Two seeded samples of fields: those whose respelling the provider ignores, and those with a kind
//! of which it plans a change. The tables must say the same of each.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use schema_probe::{Interview, ProbeError, Prober};
use schema_runtime::table::{Block, Field, Presence, Type};
use schema_runtime::{Map, Provider, Resource, Value};

const SAMPLE: usize = 200;
const SEED: u64 = 1;
const MOST_FIELDS_OF_A_TYPE: usize = 40;
/// In fields. One plan of a larger type can take seconds.
const LARGEST_TYPE: usize = 400;
const MOST_LEVELS: usize = 3;
/// A stored value, another spelling of it, and a real change. The probe has tried none of them.
const CASES: [[&str; 3]; 15] = [
    ["northwest", "NorthWest", "northeast"],
    ["NORTHWEST", "northwest", "NORTHEAST"],
    ["northwest", "north west", "northwest2"],
    ["user:ann@example.com", "user:Ann@Example.com", "user:anne@example.com"],
    ["line", "line\n", "lines"],
    ["host.example.com", "host.example.com.", "host.example.org"],
    ["/srv/data", "/srv/data/", "/srv/Data2"],
    [r#"{"a":[1,2],"b":"x y"}"#, r#"{ "b": "x y", "a": [1, 2] }"#, r#"{"a":[1,2],"b":"xy"}"#],
    [
        r#"{"Statement":[{"Action":"s3:Get*","Effect":"Allow"}],"Version":"2012-10-17"}"#,
        r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":["s3:Get*"]}]}"#,
        r#"{"Statement":[{"Action":"s3:Get*","Effect":"Deny"}],"Version":"2012-10-17"}"#,
    ],
    ["<a><b>x y</b></a>", "<a>\n <b>x y</b>\n</a>", "<a><b>x z</b></a>"],
    ["90s", "1m30s", "91s"],
    ["2031-05-05T10:00:00Z", "2031-05-05T12:00:00+02:00", "2031-05-05T10:00:00+02:00"],
    ["fd00:a::/64", "fd00:a:0:0::/64", "fd00:b::/64"],
    [
        "https://www.googleapis.com/compute/v1/projects/p/regions/r/things/a",
        "projects/p/regions/r/things/a",
        "projects/p/regions/r/things/b",
    ],
    [
        "/subscriptions/s/resourceGroups/g/providers/A.B/things/a",
        "/subscriptions/s/resourcegroups/g/providers/a.b/things/a",
        "/subscriptions/s/resourceGroups/g/providers/A.B/things/b",
    ],
];

/// What the provider and the tables have said of one edit.
struct Verdict {
    about: String,
    agrees: bool,
}

/// At most one of each sort for a field.
#[derive(Default)]
struct Verdicts {
    respelled: Vec<Verdict>,
    changed: Vec<Verdict>,
}

/// A field of text, and the fields of the blocks around it.
type Way<'a> = Vec<&'a Field<'a>>;

/// Prints each disagreement, and says whether nine in ten respellings and all changes agree.
pub(crate) fn check(prober: &Prober<'_>, tables: &Provider<'_>) -> Result<bool, ProbeError> {
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut types: Vec<_> = tables.resources().iter().map(|table| table.name()).collect();
    random.shuffle(&mut types);
    let jobs = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let ask = |name: &str, interview: &mut Interview<'_, '_>| {
        tables.resource(name).map(|table| verdicts(table, interview)).unwrap_or_default()
    };
    let mut all = Verdicts::default();
    for batch in types.chunks(SAMPLE) {
        prober.interview(batch, jobs, ask, |_, found| {
            all.respelled.extend(found.respelled);
            all.changed.extend(found.changed);
            ControlFlow::Continue(())
        })?;
        if all.respelled.len().min(all.changed.len()) >= SAMPLE {
            break;
        }
    }
    let [respelled, changed] =
        [("ignored respellings", all.respelled), ("real changes", all.changed)].map(
            |(what, mut verdicts)| {
                random.shuffle(&mut verdicts);
                verdicts.truncate(SAMPLE);
                let wrong: Vec<_> = verdicts.iter().filter(|each| !each.agrees).collect();
                for verdict in &wrong {
                    println!("  {}", verdict.about);
                }
                println!("{what}: {} of {} agree", verdicts.len() - wrong.len(), verdicts.len());
                (wrong.len(), verdicts.len())
            },
        );
    Ok(respelled.0 * 10 <= respelled.1 && changed.0 == 0)
}

fn verdicts<'a>(table: &Resource<'a>, interview: &mut Interview<'_, '_>) -> Verdicts {
    let mut ways = Vec::new();
    add_ways(table.block(), &mut Vec::new(), &mut ways);
    let mut found = Verdicts::default();
    if size(table.block()) > LARGEST_TYPE {
        return found;
    }
    let mut random = fastrand::Rng::with_seed(SEED + ways.len() as u64);
    random.shuffle(&mut ways);
    for way in ways.iter().take(MOST_FIELDS_OF_A_TYPE) {
        let field = way[way.len() - 1];
        let path = way.iter().map(|each| each.name()).collect::<Vec<_>>().join(".");
        let judge = |stored: &str, written: &str, provider_ignores: bool| {
            let none = Map::new();
            let values = [stored, written].map(Value::from);
            let sides = values.each_ref().map(|side| (side, &none));
            Verdict {
                about: format!("{}.{path}: {stored:?} and {written:?}", table.name()),
                agrees: table.are_equivalent(field, sides, &none) == provider_ignores,
            }
        };
        let mut cases = CASES;
        random.shuffle(&mut cases);
        let mut respelled = None;
        for [stored, other, changed] in cases {
            if ignores(way, stored, other, interview) == Some(true)
                && ignores(way, stored, changed, interview) == Some(false)
                && is_valid(way, other, interview)
            {
                respelled = Some([stored, other, changed]);
                break;
            }
        }
        found.respelled.extend(respelled.map(|[stored, other, _]| judge(stored, other, true)));
        // The hardest change for a kind is one in a form that it reads.
        let is_read = |[stored, other, _]: &[&str; 3]| judge(stored, other, true).agrees;
        if let Some([stored, _, changed]) = cases.into_iter().find(is_read)
            && ignores(way, stored, changed, interview) == Some(false)
        {
            found.changed.push(judge(stored, changed, false));
        }
    }
    found
}

fn size(block: &Block<'_>) -> usize {
    let inner = block.fields().iter().filter_map(|field| block_in(field.ty()));
    block.fields().len() + inner.map(size).sum::<usize>()
}

fn block_in(ty: Type<'_>) -> Option<&Block<'_>> {
    match ty {
        Type::Block(inner) | Type::List(&Type::Block(inner)) | Type::Set(&Type::Block(inner)) => {
            Some(inner)
        }
        _ => None,
    }
}

fn add_ways<'a>(block: &Block<'a>, around: &mut Way<'a>, ways: &mut Vec<Way<'a>>) {
    for field in block.fields() {
        let is_engines = around.is_empty() && ["id", "timeouts"].contains(&field.name());
        if field.presence() == Presence::Output || field.is_write_only() || is_engines {
            continue;
        }
        around.push(field);
        if field.ty() == Type::String {
            ways.push(around.clone());
        } else if let Some(inner) = block_in(field.ty()).filter(|_| around.len() < MOST_LEVELS) {
            add_ways(inner, around, ways);
        }
        around.pop();
    }
}

/// Whether the provider keeps the `stored` text where the other is written, if it plans at all.
fn ignores(
    way: &Way<'_>,
    stored: &str,
    written: &str,
    interview: &mut Interview<'_, '_>,
) -> Option<bool> {
    let [prior, proposed] = [stored, written].map(|text| {
        let mut state = holding(way, &text.into());
        state.insert("id".to_owned(), "some-id".into());
        Value::Map(state)
    });
    let planned =
        interview.planned(&prior, &proposed, &Value::Map(holding(way, &written.into())))?;
    let mut value = &planned;
    for field in way {
        value = value.get(field.name());
        value = value.as_list().and_then(<[Value]>::first).unwrap_or(value);
    }
    Some(value.as_str()? == stored)
}

/// A text that validation refuses never reaches a plan.
fn is_valid(way: &Way<'_>, text: &str, interview: &mut Interview<'_, '_>) -> bool {
    let [usual, with_text] = [Value::Unknown, text.into()]
        .map(|value| interview.objections(&Value::Map(holding(way, &value))).unwrap_or_default());
    with_text.iter().all(|objection| usual.contains(objection))
}

fn holding(way: &[&Field<'_>], text: &Value) -> Map {
    let [field, inner @ ..] = way else { return Map::new() };
    let value = match field.ty() {
        Type::String => text.clone(),
        Type::Block(_) => Value::Map(holding(inner, text)),
        _ => Value::List(vec![Value::Map(holding(inner, text))]),
    };
    Map::from([(field.name().to_owned(), value)])
}
