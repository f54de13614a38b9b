//! Terraform's types in cty's JSON notation, as both printed schemas and the plugin protocol have them.

use serde_json::Value as Json;

/// A type. Any member of an object may be null.
#[derive(Clone, PartialEq)]
#[allow(missing_docs)]
pub enum CtyType {
    String,
    Number,
    Bool,
    Dynamic,
    List(Box<CtyType>),
    Set(Box<CtyType>),
    Map(Box<CtyType>),
    Tuple(Vec<CtyType>),
    Object(Vec<(String, CtyType)>),
}

impl CtyType {
    /// Reads a type, or says what is wrong with it.
    pub fn parse(json: &str) -> Result<CtyType, String> {
        CtyType::of(&serde_json::from_str(json).map_err(|error| format!("its type cannot be read: {error}"))?)
    }

    fn of(json: &Json) -> Result<CtyType, String> {
        let (word, argument) = (json.as_str().or(json[0].as_str()), &json[1]);
        Ok(match (word.unwrap_or_default(), argument) {
            ("string", _) => CtyType::String,
            ("number", _) => CtyType::Number,
            ("bool", _) => CtyType::Bool,
            ("dynamic", _) => CtyType::Dynamic,
            ("list", _) => CtyType::List(CtyType::of(argument)?.into()),
            ("set", _) => CtyType::Set(CtyType::of(argument)?.into()),
            ("map", _) => CtyType::Map(CtyType::of(argument)?.into()),
            ("tuple", Json::Array(parts)) => CtyType::Tuple(parts.iter().map(CtyType::of).collect::<Result<_, _>>()?),
            ("object", Json::Object(members)) => {
                let mut typed = Vec::new();
                for (name, member) in members {
                    typed.push((name.clone(), CtyType::of(member)?));
                }
                CtyType::Object(typed)
            }
            _ => return Err(format!("`{json}` is no type")),
        })
    }
}
