//! Moves by commands on the state, where each needs a name that is free.

use std::collections::{HashMap, HashSet};

use schema_engine::Engine;
use schema_engine::plan::{Operation, Plan};
use schema_runtime::document::pulumi::Urn;

use crate::hazard::Hazard;
use crate::in_shell;

const ADVICE: &str = "move it in the state";

/// The state, as the cures so far leave it.
pub(super) struct State<'p> {
    plan: &'p Plan,
    occupied: HashSet<&'p str>,
    /// Every address of the plan, none of which can serve as a spare.
    names: HashSet<&'p str>,
    spares: usize,
}

impl<'p> State<'p> {
    pub(super) fn new(plan: &'p Plan) -> Self {
        let stored = plan.operations.iter().filter(|each| each.is_stored() && !each.is_deposed);
        let names = plan
            .operations
            .iter()
            .flat_map(|each| [each.address.as_str(), &each.stored_at])
            .collect();
        State {
            plan,
            occupied: stored.map(|each| each.stored_at.as_str()).collect(),
            names,
            spares: 0,
        }
    }

    pub(super) fn vacate(&mut self, doomed: &Operation) {
        self.occupied.remove(doomed.stored_at.as_str());
    }

    /// A move that may not be wanted, on which no other may rely.
    pub(super) fn guess_move(&mut self, doomed: &Operation, heir: &Operation) -> String {
        let aside =
            self.occupied.contains(heir.stored_at.as_str()).then(|| self.move_aside(heir).1);
        format!(
            "{ADVICE}:\n{}{}",
            aside.unwrap_or_default(),
            self.command(&doomed.stored_at, &heir.stored_at)
        )
    }

    /// Gives each finding its commands, and puts them in an order in which those work.
    pub(super) fn move_all<'h>(
        &mut self,
        moves: Vec<(Hazard<'h>, &'h Operation)>,
    ) -> Vec<Hazard<'h>> {
        let order = if moves.len() > 1 { ", taking the findings in this order" } else { "" };
        let sources: HashSet<_> =
            moves.iter().map(|(hazard, _)| hazard.subject.stored_at.as_str()).collect();
        // A chain starts where nothing else has to leave first. What is left then are circles.
        let mut starts: Vec<_> = moves.iter().map(|(_, heir)| heir.stored_at.as_str()).collect();
        starts.sort_by_key(|target| sources.contains(target));
        let mut by_target: HashMap<_, _> =
            moves.into_iter().map(|each| (each.1.stored_at.as_str(), each)).collect();

        let mut ordered = Vec::new();
        let mut put_aside = HashMap::new();
        for mut target in starts {
            while let Some((mut hazard, heir)) = by_target.remove(target) {
                let mut commands = String::new();
                if self.occupied.contains(target) {
                    let (spare, command) = self.move_aside(heir);
                    put_aside.insert(target, spare);
                    commands = command;
                }
                let source = hazard.subject.stored_at.as_str();
                commands +=
                    &self.command(put_aside.get(source).map_or(source, String::as_str), target);
                self.occupied.remove(source);
                hazard.finding = hazard.finding.help(format!("{ADVICE}{order}:\n{commands}"));
                ordered.push(hazard);
                target = source;
            }
        }
        ordered
    }

    /// Gives the spare name and the command. The next apply deletes what is left under that name,
    /// as it would have.
    fn move_aside(&mut self, occupant: &Operation) -> (String, String) {
        let spare = loop {
            self.spares += 1;
            let spare = match self.plan.engine {
                Engine::Terraform => format!("{}.set_aside_{}", occupant.type_name, self.spares),
                Engine::Pulumi => format!("{}-set-aside-{}", occupant.stored_at, self.spares),
            };
            if !self.names.contains(spare.as_str()) {
                break spare;
            }
        };
        let command = self.command(&occupant.stored_at, &spare) + "\n";
        (spare, command)
    }

    fn command(&self, from: &str, to: &str) -> String {
        let (verb, to) = match self.plan.engine {
            Engine::Terraform => ("mv", to),
            Engine::Pulumi => ("rename", Urn::parse(to).map_or("", |urn| urn.name)),
        };
        format!("{} state {verb} {} {}", self.plan.program, in_shell(from), in_shell(to))
    }
}
