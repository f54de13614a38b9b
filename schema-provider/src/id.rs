//! The ID that an object has unless its author says otherwise.

use percent_encoding::percent_decode_str;
use schema_runtime::table::Type;
use schema_runtime::{Map, Number, Resource, Value};

use crate::blanks;
use crate::failure::Result;

pub(crate) const FIELD: &str = "id";

fn form(table: &Resource<'static>) -> Result<String> {
    let cure = "it needs an `identity` of plain fields, or its own `id` and `from_id`";
    table.id_form().ok_or_else(|| format!("{} has no ID: {cure}", table.name()).into())
}

fn plain_keys(table: &Resource<'static>) -> Result<Vec<(&'static str, Type<'static>)>> {
    form(table)?;
    let fields = table.id_keys().iter().filter_map(|key| table.block().field(key));
    Ok(fields.map(|field| (field.name(), field.ty())).collect())
}

/// Of several keys, each has its `%` and `/` escaped. An unset one is empty.
pub(crate) fn of(table: &Resource<'static>, values: &Map) -> Result<String> {
    let keys = plain_keys(table)?;
    let mut parts = Vec::new();
    for (key, _) in &keys {
        let text = match values.get(*key).map(Value::reveal) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(other) => other.to_json(),
        };
        parts.push(if keys.len() == 1 {
            text
        } else {
            text.replace('%', "%25").replace('/', "%2F")
        });
    }
    Ok(parts.join("/"))
}

pub(crate) fn values(table: &Resource<'static>, id: &str) -> Result<Map> {
    let keys = plain_keys(table)?;
    let form = form(table)?;
    let wrong_form = || format!("the ID of a {} has the form {form}", table.name());
    let mut parts = vec![id.to_owned()];
    if keys.len() > 1 {
        let decoded =
            id.split('/').map(|part| percent_decode_str(part).decode_utf8().map(String::from));
        parts = decoded.collect::<std::result::Result<_, _>>().map_err(|_| wrong_form())?;
    }
    if parts.len() != keys.len() || id.is_empty() {
        return Err(wrong_form().into());
    }
    let mut values = blanks::required(table);
    for ((key, ty), part) in keys.iter().zip(parts).filter(|(_, part)| !part.is_empty()) {
        let value = match ty {
            Type::String => Some(Value::String(part)),
            Type::Bool => part.parse().ok().map(Value::Bool),
            _ => Number::parse(&part).map(Value::Number),
        };
        values.insert((*key).to_owned(), value.ok_or_else(wrong_form)?);
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use schema_runtime::table::{Block, optional, required};

    use super::*;

    static FIELDS: Block = Block::new(&[
        required("body", Type::String),
        required("path", Type::String),
        required("port", Type::Integer),
        optional("zone", Type::String),
    ]);

    #[test]
    fn keys_come_back_whatever_they_hold() {
        let table = Resource::new("t", &FIELDS).identity(&["path", "port", "zone"]);
        let wanted = Map::from([
            ("body".into(), "".into()),
            ("path".into(), "a/%2F é".into()),
            ("port".into(), 80.into()),
        ]);
        assert_eq!(of(&table, &wanted).unwrap(), "a%2F%252F é/80/");
        assert_eq!(values(&table, "a%2F%252F é/80/").unwrap(), wanted);
        for wrong in ["", "a/80", "a/b/80/", "a/eighty/", "%FF/80/"] {
            assert_eq!(
                values(&table, wrong).unwrap_err().to_string(),
                "the ID of a t has the form PATH/PORT/ZONE"
            );
        }
    }

    #[test]
    fn one_key_is_the_id_as_it_is() {
        let table = Resource::new("t", &FIELDS).identity(&["path"]);
        assert_eq!(of(&table, &values(&table, "a/100%").unwrap()).unwrap(), "a/100%");
        assert!(of(&Resource::new("t", &FIELDS), &Map::new()).is_err());
    }
}
