//! How one process asks another's ledger for the rivals of a delete. Both sides are JSON.

use std::io;

use schema_runtime::{Map, Resource, Value};

use crate::ledger::{Record, Standing};

const STANDINGS: [(&str, Standing); 4] = [
    ("kept", Standing::Kept),
    ("written", Standing::Written),
    ("failed", Standing::Failed),
    ("doomed", Standing::Doomed),
];

/// The question for the records that may have the object of `doomed`.
pub fn question(table: &Resource<'_>, doomed: &Record) -> String {
    Value::List(vec![table.name().into(), written(table, doomed)]).to_json()
}

/// Answers with what `find` gives for the type and the doomed record. Another provider, or another
/// release of this one, may lack the type.
pub fn answer<'t>(
    question: &str,
    find: impl FnOnce(&str, &Record) -> Option<(&'t Resource<'t>, Vec<Record>)>,
) -> Option<String> {
    let question = Value::from_json(question).ok()?;
    let [type_name, doomed] = question.as_list()? else { return None };
    let mut rivals = Vec::new();
    if let Some((table, found)) = find(type_name.as_str()?, &read(doomed)?) {
        rivals.extend(found.iter().map(|rival| written(table, rival)));
    }
    Some(Value::List(rivals).to_json())
}

/// The records in the answers of all others.
pub fn rivals_in(answers: &[String]) -> io::Result<Vec<Record>> {
    let garbled = || io::Error::other("another process of this provider cannot be understood");
    let mut rivals = Vec::new();
    for answer in answers {
        let list = Value::from_json(answer).map_err(|_| garbled())?;
        for record in list.as_list().ok_or_else(garbled)? {
            rivals.push(read(record).ok_or_else(garbled)?);
        }
    }
    Ok(rivals)
}

fn written(table: &Resource<'_>, record: &Record) -> Value {
    let standing = STANDINGS.iter().find(|(_, standing)| *standing == record.standing);
    let text = |text: Option<&str>| text.map(Value::from).unwrap_or_default();
    let schema_version = record.schema_version.unwrap_or(table.version());
    Value::Map(Map::from([
        ("urn".to_owned(), text(record.address.as_deref())),
        ("id".to_owned(), text(record.id.as_deref())),
        ("schema_version".to_owned(), schema_version.to_string().into()),
        ("state".to_owned(), Value::Map(record.state.clone())),
        ("inputs".to_owned(), record.inputs.clone().map(Value::Map).unwrap_or_default()),
        ("settings".to_owned(), Value::Map(record.settings.clone())),
        ("standing".to_owned(), text(standing.map(|(word, _)| *word))),
    ]))
}

fn read(record: &Value) -> Option<Record> {
    let members = |name| record.get(name).as_map().cloned();
    let text = |name| record.get(name).as_str().map(str::to_owned);
    let standing = STANDINGS.iter().find(|(word, _)| record.get("standing").as_str() == Some(word));
    Some(Record {
        address: text("urn"),
        id: text("id"),
        schema_version: text("schema_version").and_then(|version| version.parse().ok()),
        inputs: members("inputs"),
        ..Record::new(members("state")?, members("settings")?, standing?.1)
    })
}
