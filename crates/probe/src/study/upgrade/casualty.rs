//! A specimen as the file has it. All that may be secret or random gives way to fixed values, so the
//! file holds no key, and two runs agree.

use std::collections::BTreeMap;

use schema_overlay::probed::upgrade::Casualty;
use schema_runtime::Value;
use serde_json::Value as Json;

use super::cures::digest_between;
use super::donors::Pool;
use super::meeting::Meeting;
use super::trees::{Difference, each_single};

const MADE_UP: &str = "made-up";
/// The stub's port differs between runs.
const STUB_HOST: &str = "127.0.0.1";

#[derive(Clone)]
pub(super) struct Excerpt {
    schema_version: u64,
    state: Value,
    inputs: Value,
    /// The single values that follow from the program alone.
    trusted: Vec<Value>,
    /// For each real value that another resource has made, the one that stands for it.
    stand_ins: BTreeMap<String, String>,
}

impl Excerpt {
    pub(super) fn new(meeting: &Meeting<'_>, schema_version: u64, pool: &Pool) -> Excerpt {
        let mut stand_ins = BTreeMap::new();
        for (name, real) in &pool.outputs {
            let end = &real[real.trim_end().len()..];
            stand_ins.insert(real.clone(), format!("{MADE_UP} {name}{end}"));
        }
        let mut excerpt = Excerpt {
            schema_version,
            state: meeting.specimen.record.state.clone(),
            inputs: meeting.config.clone(),
            trusted: vec!["".into(), 0.into(), false.into(), true.into()],
            stand_ins,
        };
        let created = &meeting.specimen.created;
        excerpt.trust([&meeting.config, &created.config, &created.planned]);
        excerpt
    }

    /// An overlay's steps get the fields that the provider's upgrader has dropped, too.
    pub(super) fn overlay(&mut self, upgraded: &Value) {
        if let (Value::Map(members), Value::Map(newer)) = (&mut self.state, upgraded) {
            members.extend(newer.clone());
        }
    }

    pub(super) fn trust<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        for value in values {
            each_single(&mut value.clone(), &mut |single| self.trusted.push(single.clone()));
        }
    }

    pub(super) fn record(&self, causes: &[Difference]) -> Casualty {
        let mut excerpt = self.clone();
        excerpt.trust(causes.iter().map(|cause| &cause.planned));
        let mut wanted = BTreeMap::new();
        for cause in causes.iter().filter(|cause| !cause.planned.holds_unknown()) {
            wanted.entry(cause.path.clone()).or_insert_with(|| excerpt.fixed(&cause.planned));
        }
        Casualty {
            schema_version: self.schema_version,
            state: excerpt.fixed(&self.state),
            inputs: excerpt.fixed(&self.inputs),
            wanted,
        }
    }

    fn fixed(&self, value: &Value) -> Json {
        let mut copy = value.clone();
        each_single(&mut copy, &mut |single| match single {
            Value::String(text) => *text = self.fixed_text(text),
            Value::Number(_) if !self.trusted.contains(single) => *single = 1.into(),
            _ => {}
        });
        plain_json(&copy)
    }

    fn fixed_text(&self, text: &str) -> String {
        if let Some(stand_in) = self.stand_ins.get(text) {
            return stand_in.clone();
        }
        // The older SDK plans a digest too, so this comes before what is trusted.
        let may_be_a_digest = text.bytes().all(|byte| byte.is_ascii_hexdigit());
        for input in self.trusted.iter().filter_map(Value::as_str).filter(|_| may_be_a_digest) {
            if let Some((digest, trim)) = digest_between(text, input) {
                return digest.of(&self.fixed_text(input), trim);
            }
        }
        let is_fixed = self.trusted.contains(&text.into()) && !text.contains(STUB_HOST);
        if is_fixed { text } else { MADE_UP }.to_owned()
    }
}

/// With no member that is null.
pub(super) fn plain_json(value: &Value) -> Json {
    match value {
        Value::List(items) => items.iter().map(plain_json).collect(),
        Value::Map(members) => {
            let set = members.iter().filter(|(_, member)| !member.is_null());
            set.map(|(name, member)| (name.clone(), plain_json(member))).collect()
        }
        Value::Unknown => Json::Null,
        single => serde_json::from_str(&single.to_json()).unwrap_or_default(),
    }
}
