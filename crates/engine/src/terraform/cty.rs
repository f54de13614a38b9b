//! Terraform's types in cty's JSON notation, as both printed schemas and the plugin protocol have
//! them.

use serde_json::Value as Json;

/// A type. Any member of an object may be null.
#[derive(Clone, PartialEq)]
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

/// Why a text is no type.
#[derive(Debug, thiserror::Error)]
pub enum NoType {
    #[error("its type cannot be read: {0}")]
    NoJson(#[from] serde_json::Error),
    #[error("`{0}` is no type")]
    Unknown(Json),
}

impl CtyType {
    pub fn parse(json: &str) -> Result<CtyType, NoType> {
        CtyType::of(&serde_json::from_str(json)?)
    }

    fn of(json: &Json) -> Result<CtyType, NoType> {
        let word = json.as_str().or(json[0].as_str());
        let argument = &json[1];
        Ok(match (word.unwrap_or_default(), argument) {
            ("string", _) => CtyType::String,
            ("number", _) => CtyType::Number,
            ("bool", _) => CtyType::Bool,
            ("dynamic", _) => CtyType::Dynamic,
            ("list", _) => CtyType::List(CtyType::of(argument)?.into()),
            ("set", _) => CtyType::Set(CtyType::of(argument)?.into()),
            ("map", _) => CtyType::Map(CtyType::of(argument)?.into()),
            ("tuple", Json::Array(parts)) => {
                CtyType::Tuple(parts.iter().map(CtyType::of).collect::<Result<_, _>>()?)
            }
            ("object", Json::Object(members)) => {
                let mut typed = Vec::new();
                for (name, member) in members {
                    typed.push((name.clone(), CtyType::of(member)?));
                }
                CtyType::Object(typed)
            }
            _ => return Err(NoType::Unknown(json.clone())),
        })
    }
}
