//! `likely-rename`: a delete and a create of one type whose values agree, one to one. It needs no
//! rule.

mod index;
mod likeness;
mod unset_keys;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use index::DeleteIndex;
pub(crate) use likeness::is_like;
use likeness::{Drawn, agree, written_inputs};
use schema_engine::Engine;
use schema_engine::plan::{Operation, Plan};
use schema_engine::terraform::address;
use schema_runtime::diff::traits_of;
use schema_runtime::document::pulumi::Urn;
use schema_runtime::plan::Lineage;
use schema_runtime::{Code, Map, Problem, Provider, Resource, Sameness, Value};

use crate::hazard::{Concern, Hazard};
use crate::place::Places;
use crate::tables::{holds_object, own_table};

/// How long a chain of references between renamed records is followed.
const MOST_ROUNDS: usize = 16;

/// A delete or a create that no rule has paired.
struct Side<'p> {
    operation: &'p Operation,
    values: Cow<'p, Map>,
    /// The values are what the user wrote, and not a whole state.
    has_inputs: bool,
}

/// What a rename may have left of an address. Among records that are all alike, it says which
/// belong together.
#[derive(Clone, Copy)]
enum Remnant {
    OwnName,
    InstanceKeys,
    Nothing,
}

type Rename<'p> = (&'p Operation, &'p Operation);

struct Search<'s> {
    engine: Engine,
    providers: &'s [&'s Provider<'s>],
    lineage: &'s Lineage<'s>,
    places: &'s Places<'s>,
}

pub(crate) fn find<'p>(
    plan: &'p Plan,
    providers: &[&Provider<'_>],
    lineage: &Lineage<'_>,
    places: &Places<'_>,
    hazards: &mut Vec<Hazard<'p>>,
) {
    let handover = |hazard: &Hazard<'p>| Some((hazard.subject, hazard.handover()?.0));
    let mut renames: Vec<_> = hazards.iter().filter_map(handover).collect();
    let known = renames.len();
    let search = Search { engine: plan.engine, providers, lineage, places };
    let mut sides = search.sides(plan);
    drop_paired(&mut sides, &renames);

    for _ in 0..MOST_ROUNDS {
        let has_unknowns = sides.iter().any(|side| side.values.values().any(Value::holds_unknown));
        let drawn = Drawn::of(if has_unknowns { &renames } else { &[] });
        let before = renames.len();
        for remnant in [Remnant::OwnName, Remnant::InstanceKeys, Remnant::Nothing] {
            let found = search.pairs(&sides, remnant, &drawn);
            drop_paired(&mut sides, &found);
            renames.extend(found);
        }
        if renames.len() == before || sides.is_empty() {
            break;
        }
    }

    for &(doomed, heir) in &renames[known..] {
        let message = format!(
            "`{}` is deleted, and `{}` is created with the same values, which looks like a rename",
            doomed.address, heir.address
        );
        let warning = Problem::warning(Code::LikelyRename, message);
        hazards.push(Hazard::new(warning, doomed, Concern::Delete { heir, is_sure: false }));
    }
    hazards.extend(search.apart_by_an_unset_key(&sides));
}

fn drop_paired(sides: &mut Vec<Side<'_>>, renames: &[Rename<'_>]) {
    let paired: HashSet<_> = renames.iter().flat_map(|(old, new)| [old.key(), new.key()]).collect();
    sides.retain(|side| !paired.contains(&side.operation.key()));
}

impl Search<'_> {
    /// The removals and the new resources, of the types that have both.
    fn sides<'p>(&self, plan: &'p Plan) -> Vec<Side<'p>> {
        let families_with = |test: fn(&Operation) -> bool| -> HashSet<&str> {
            plan.operations.iter().filter(|each| test(each)).map(|each| self.family(each)).collect()
        };
        let families = &families_with(Operation::is_removal) & &families_with(Operation::is_new);
        let has_inputs = self.engine == Engine::Pulumi;
        let mut sides = Vec::new();
        for operation in plan.operations.iter().filter(|each| families.contains(self.family(each)))
        {
            let values = match &operation.before {
                Some(before) if operation.is_removal() => {
                    before.inputs.as_ref().or(Some(&before.state))
                }
                _ => operation.after.as_ref().filter(|_| operation.is_new()),
            };
            let Some(values) = values.filter(|_| holds_object(operation, self.providers)) else {
                continue;
            };
            let values = if has_inputs {
                written_inputs(operation, values, own_table(operation, self.providers))
            } else {
                Cow::Borrowed(values)
            };
            sides.push(Side { operation, values, has_inputs });
        }
        sides
    }

    fn pairs<'p>(&self, sides: &[Side<'p>], remnant: Remnant, drawn: &Drawn) -> Vec<Rename<'p>> {
        let mut groups: BTreeMap<_, Vec<&Side<'p>>> = BTreeMap::new();
        for side in sides {
            let operation = side.operation;
            let group = (self.family(operation), self.remnant_of(&operation.address, remnant));
            groups.entry(group).or_default().push(side);
        }
        let mut pairs = Vec::new();
        for group in groups.into_values() {
            let (deletes, creates): (Vec<_>, Vec<_>) =
                group.into_iter().partition(|side| side.operation.deletes);
            if !deletes.is_empty() && !creates.is_empty() {
                pairs.extend(self.one_to_one(&deletes, &creates, drawn));
            }
        }
        pairs
    }

    /// Its type, or the last of those that have taken its place.
    fn family<'f>(&'f self, operation: &'f Operation) -> &'f str {
        let heirs = self.lineage.heirs(&operation.type_name);
        heirs.last().map_or(&operation.type_name, |heir| heir.resource.name())
    }

    fn remnant_of(&self, address: &str, remnant: Remnant) -> String {
        match (self.engine, remnant) {
            (Engine::Terraform, Remnant::OwnName) => {
                let steps = address::steps(address);
                address::joined(&steps[steps.len().saturating_sub(1)..])
            }
            (Engine::Terraform, Remnant::InstanceKeys) => address::keys(address),
            (Engine::Pulumi, Remnant::OwnName) => {
                Urn::parse(address).map_or("", |urn| urn.name).to_owned()
            }
            // A loop or a component puts what tells its resources apart at the end of their names.
            (Engine::Pulumi, Remnant::InstanceKeys) => {
                address.rsplit(['-', '_', ':']).next().unwrap_or_default().to_owned()
            }
            (_, Remnant::Nothing) => String::new(),
        }
    }

    fn one_to_one<'p>(
        &self,
        deletes: &[&Side<'p>],
        creates: &[&Side<'p>],
        drawn: &Drawn,
    ) -> Vec<Rename<'p>> {
        let table = own_table(deletes[0].operation, self.providers);
        let index = DeleteIndex::new(table, deletes);
        let mut answers: HashMap<_, Vec<usize>> = HashMap::new();
        let mut heirs: BTreeMap<usize, Vec<Option<&Operation>>> = BTreeMap::new();
        for side in creates {
            let create = side.operation;
            let fits = |position: &usize| {
                let delete = deletes[*position];
                let place = self.places.compare(table, delete.operation, create);
                agree(table, delete, side, drawn)
                    && !delete.operation.deletes_before(create)
                    && place.sameness != Sameness::Different
                    && !self.have_other_scopes(table, delete.operation, create)
            };
            // Instances that are all alike would each look at every delete.
            let question = (
                Value::Map(side.values.clone().into_owned()).to_json(),
                &create.alias,
                [&create.unwritten, &create.awaiting],
                create.is_declared,
            );
            let fitting = answers.entry(question).or_insert_with(|| {
                let mut written = side.values.clone().into_owned();
                written.retain(|name, _| !create.unwritten.contains(name));
                index.having(traits_of(table, &written)).filter(fits).take(2).collect()
            });
            for position in fitting.iter() {
                heirs.entry(*position).or_default().push((fitting.len() == 1).then_some(create));
            }
        }
        let mut pairs = Vec::new();
        for (position, heirs) in heirs {
            if let [Some(heir)] = heirs[..] {
                pairs.push((deletes[position].operation, heir));
            }
        }
        pairs
    }

    /// Whether they differ in a setting of the scope that [`Places`] leaves to the identity.
    fn have_other_scopes(
        &self,
        table: Option<&Resource<'_>>,
        delete: &Operation,
        create: &Operation,
    ) -> bool {
        let (Some(table), Some(before)) = (table, &delete.before) else { return false };
        self.places.scope_of_identities(table).into_iter().any(|name| {
            let stated = |values: Option<&Map>, settings: &Map| {
                let own = values.and_then(|values| values.get(name)?.as_str());
                own.or_else(|| settings.get(name)?.as_str()).map(str::to_owned)
            };
            let old = stated(Some(&before.state), &before.scope);
            let new = stated(create.after.as_ref(), &create.scope);
            old.zip(new).is_some_and(|(old, new)| old != new)
        })
    }
}
