//! Real values for inputs that a provider parses by itself, such as keys. They are the outputs of
//! like name that its other resources make without a service.

use std::collections::BTreeMap;

use schema_engine::terraform::cty::CtyType;
use schema_engine::terraform::schema::Block;
use schema_overlay::probed::ProbedResource;
use schema_runtime::Value;
use schema_runtime::table::Presence;

use super::{Pair, with_pair};
use crate::study::fields::FieldId;
use crate::study::identity::{Created, Reach};

const MOST_DONORS_TRIED: usize = 3;
const LONGEST_CHAIN: usize = 3;

/// By the name of a text output, the types that have it.
#[derive(Default)]
pub(crate) struct Makers(BTreeMap<String, Vec<String>>);

/// The texts of the donors so far, by name. All go back to one key, so they fit each other.
#[derive(Default)]
pub(super) struct Pool {
    pub(super) outputs: BTreeMap<String, String>,
    inputs: BTreeMap<String, String>,
}

impl Makers {
    pub(crate) fn add(&mut self, type_name: &str, block: &Block) {
        // A single word, such as `id`, says too little of what it is.
        for name in text_outputs(block).filter(|name| name.contains('_')) {
            self.0.entry(name.to_owned()).or_default().push(type_name.to_owned());
        }
    }
}

fn text_outputs(block: &Block) -> impl Iterator<Item = &str> {
    let texts = block.members.iter().filter(|member| member.plain_type() == Some(&CtyType::String));
    texts.filter(|member| member.presence == Presence::Output).map(|member| member.name.as_str())
}

/// `ca_key_pem`, `key_pem` and `pem`.
fn endings(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.split_once('_')?.1))
}

impl Pool {
    fn output_for(&self, input: &str) -> Option<&String> {
        endings(input).find_map(|name| self.outputs.get(name))
    }

    fn value_for(&self, input: &str) -> Option<&String> {
        self.output_for(input).or_else(|| endings(input).find_map(|name| self.inputs.get(name)))
    }

    fn take_from(&mut self, donor: &Created, block: &Block) {
        let Some(record) = &donor.record else { return };
        for name in text_outputs(block).filter(|name| name.contains('_')) {
            if let Some(text) = record.state.get(name).as_str().filter(|text| !text.is_empty()) {
                self.outputs.entry(name.to_owned()).or_insert(text.to_owned());
            }
        }
        for (name, value) in donor.config.as_map().into_iter().flatten() {
            if let Value::String(text) = value {
                self.inputs.entry(name.clone()).or_insert(text.clone());
            }
        }
    }
}

impl Pair<'_, '_> {
    /// `chain` has the types that wait for this one's outputs.
    pub(super) fn create_the_least(&mut self, pool: &mut Pool, chain: &[&str]) -> Created {
        let first = self.old.create(&[]);
        if first.is_whole()
            || self.releases.reach == Reach::Plans
            || first.has_asked && (first.record.is_some() || !chain.is_empty())
        {
            return first;
        }
        if !first.has_asked
            && let Some(fed) = self.create_with_donors(pool, chain)
        {
            return fed;
        }
        if chain.is_empty() { self.old.coax() } else { first }
    }

    fn create_with_donors(&mut self, pool: &mut Pool, chain: &[&str]) -> Option<Created> {
        let study = self.old.study();
        let chain = [chain, &[study.subject.name]].concat();
        let mut texts = study.fields.studied(|field| field.owner.is_none() && field.is_required());
        texts.retain(|id| study.holds_text(*id));
        let inputs: Vec<(FieldId, String)> =
            texts.into_iter().map(|id| (id, study.fields[id].path.clone())).collect();
        for (_, name) in &inputs {
            if pool.output_for(name).is_none() && chain.len() <= LONGEST_CHAIN {
                self.find_a_donor(name, pool, &chain);
            }
        }

        let mut before = Vec::new();
        for (id, name) in &inputs {
            if let Some(text) = pool.value_for(name) {
                let fed = [text, text].map(|text| Value::from(text.as_str()));
                before.push((*id, std::mem::replace(&mut self.old.study().fields[*id].pair, fed)));
            }
        }
        let created = (!before.is_empty()).then(|| self.old.create(&[])).filter(Created::is_whole);
        for (id, pair) in before.into_iter().filter(|_| created.is_none()) {
            self.old.study().fields[id].pair = pair;
        }
        created
    }

    fn find_a_donor(&mut self, input: &str, pool: &mut Pool, chain: &[&str]) {
        let releases = self.releases;
        let makers = endings(input).filter_map(|name| releases.makers.0.get(name)).flatten();
        for donor in makers.filter(|name| !chain.contains(&name.as_str())).take(MOST_DONORS_TRIED) {
            let connections =
                [self.old.study().dialogue.connection(), self.new.study().dialogue.connection()];
            let needs_a_service =
                with_pair(releases, donor, &ProbedResource::default(), connections, |pair| {
                    pair.agree_on_values();
                    let created = pair.create_the_least(pool, chain);
                    if created.is_whole() && !created.has_asked {
                        pool.take_from(&created, pair.old_block());
                    }
                    created.has_asked
                });
            // What the stub replies is no more real than a made-up word.
            if !matches!(needs_a_service, Ok(Some(false))) || pool.output_for(input).is_some() {
                return;
            }
        }
    }
}
