//! The judging of one run, which takes several plans: each move may make more keys known.

mod containers;
mod moves;
mod withdrawal;

use std::collections::{HashMap, HashSet};

use moves::Ground;
pub use moves::Move;
use schema_engine::plan::{Operation, Plan};
use schema_runtime::Problem;

use crate::deletes::{self, Deletes};
use crate::examine::examine;
use crate::hazard::Hazard;
use crate::rules::{Caution, Rules};
use crate::{cure, marks};

/// What is to be done with a plan.
pub enum Ruling {
    /// It is superseded by one that has the [moves](Trial::moves).
    PlanAgain,
    Final(Deletes),
}

/// The moves of one run so far.
pub struct Trial {
    caution: Caution,
    moves: Vec<Move>,
    /// How many of them the engine has made a plan with.
    accepted: usize,
    /// The addresses that the engine would not move.
    unmovable: HashSet<String>,
    /// The plan can be made again.
    can_plan: bool,
}

impl Trial {
    pub fn new(caution: Caution) -> Trial {
        Trial { caution, moves: Vec::new(), accepted: 0, unmovable: HashSet::new(), can_plan: true }
    }

    /// The trial of a plan that must be taken as it is.
    pub fn without_moves(caution: Caution) -> Trial {
        Trial { can_plan: false, ..Trial::new(caution) }
    }

    /// The moves that the next plan is to be made with.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Drops the moves with which the engine has failed to plan, and says whether there were any.
    pub fn give_up_last_moves(&mut self) -> bool {
        let had_any = self.moves.len() > self.accepted;
        self.unmovable.extend(self.moves.drain(self.accepted..).map(|each| each.from));
        had_any
    }

    /// Judges a plan that was made with the [moves](Trial::moves).
    pub fn judge(&mut self, plan: &Plan, rules: &Rules<'_>) -> Ruling {
        self.drop_moves_without_effect(plan);
        self.accepted = self.moves.len();
        let withdrawn = withdrawal::after_planning(plan, &self.moves, rules);
        if !withdrawn.is_empty() {
            return Ruling::Final(Deletes { stops: withdrawn, ..Deletes::default() });
        }

        let mut hazards = examine(plan, rules.providers).hazards;
        let allowed: Vec<_> =
            hazards.extract_if(.., |hazard| hazard.is_allowed(rules.allowed)).collect();
        cure::prescribe(plan, &mut hazards);

        let stops = if self.can_plan { self.add_moves(plan, &hazards, rules) } else { Vec::new() };
        if !stops.is_empty() {
            return Ruling::Final(Deletes { stops, ..Deletes::default() });
        }
        if self.moves.len() > self.accepted {
            return Ruling::PlanAgain;
        }
        let mut deletes = deletes::judge(plan, &hazards, &allowed, rules, self.caution);
        deletes.stops.extend(containers::left_incomplete(plan, &self.moves, rules));
        deletes.exposures = marks::find(plan, rules);
        Ruling::Final(deletes)
    }

    fn drop_moves_without_effect(&mut self, plan: &Plan) {
        let removals = plan.operations.iter().filter(|each| each.is_removal());
        let mut still_there: HashSet<_> = removals.map(|each| &each.address).collect();
        still_there.extend(&plan.passing_components);
        let idle = self.moves.extract_if(.., |each| still_there.contains(&each.from));
        self.unmovable.extend(idle.map(|each| each.from));
    }

    /// Adds the moves that this plan calls for. Gives the errors about those that must not be made.
    fn add_moves(
        &mut self,
        plan: &Plan,
        hazards: &[Hazard<'_>],
        rules: &Rules<'_>,
    ) -> Vec<Problem> {
        let mut stops = Vec::new();
        let mut movable = HashMap::new();
        let mut claimed = HashSet::new();
        // The sure findings come first.
        for hazard in hazards {
            let Some((heir, is_sure)) = hazard.handover() else { continue };
            if !self.can_move(plan, hazard.subject, heir) || !claimed.insert(heir.key()) {
                continue;
            }
            movable.insert(hazard.subject.key(), (hazard, heir));
            if is_sure && !withdrawal::is_adoption(hazard, heir, rules) {
                stops.extend(self.add(plan, hazard, heir, Ground::SameObject, rules));
            }
        }
        for whole in containers::moving_whole(plan, &self.moves, &movable, rules) {
            for (hazard, heir) in whole.likely {
                stops.extend(self.add(plan, hazard, heir, Ground::WithModule, rules));
            }
            for (doomed, heir) in whole.without_object {
                if self.can_move(plan, doomed, heir) {
                    self.moves.push(Move::new(doomed, heir, Ground::WithModule));
                }
            }
        }
        let mut components = containers::emptied_components(plan, &self.moves);
        components.retain(|[from, _]| !self.unmovable.contains(from));
        self.moves.extend(components.into_iter().map(Move::of_component));
        stops
    }

    fn can_move(&self, plan: &Plan, doomed: &Operation, heir: &Operation) -> bool {
        let is_planned = !doomed.is_deferred && !heir.is_deferred && !heir.is_left_out;
        is_planned
            && !self.unmovable.contains(&doomed.address)
            && cure::can_move(plan, doomed, heir)
    }

    fn add(
        &mut self,
        plan: &Plan,
        hazard: &Hazard<'_>,
        heir: &Operation,
        ground: Ground,
        rules: &Rules<'_>,
    ) -> Option<Problem> {
        let finding = hazard.as_stop("");
        if let Some(cause) = withdrawal::before_planning(plan, hazard.subject, heir, rules) {
            return Some(withdrawal::explained(&finding, &cause));
        }
        self.moves.push(Move { finding: Some(finding), ..Move::new(hazard.subject, heir, ground) });
        None
    }
}
