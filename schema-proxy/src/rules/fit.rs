//! A table for the release that is really there: its own fields and types, with those of the rules that fit them.

use std::collections::BTreeSet;

use schema_plugin::wire::Call;
use schema_plugin::wire::messages::Diagnostic;
use schema_runtime::Resource;
use schema_runtime::internal::Reliance;
use schema_runtime::table::{
    Block, Field, Guard, Kind, Naming, Presence, Step, Tests, Type, Upgrade, computed, optional, output, required,
};

use super::live::{block_of, leak};

const MOST_NAMED: usize = 10;

pub(crate) struct Fitted {
    pub(crate) table: Resource<'static>,
    /// Says which rules were left out.
    pub(crate) warning: Option<Diagnostic>,
}

/// What a generated name is made from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stem {
    /// No user can shorten it, so it is cut to fit.
    TypeName,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    LogicalName,
}

/// Whether the proxy has anything to do about the field itself.
fn has_rules(field: &Field<'_>) -> bool {
    field.naming().is_some() || !field.kinds().is_empty() || !field.all_rules().is_empty()
}

/// Whether one of the table's rules bears on a call. Validation is where those that do not fit are reported.
pub(super) fn concerns(table: &Resource<'static>, call: Call) -> bool {
    match call {
        Call::Upgrade => !table.all_upgrades().is_empty(),
        Call::Plan => has_diff_rules(table),
        Call::Schema | Call::Configure | Call::Validate | Call::Apply => {
            table.guards_deletes() || has_diff_rules(table)
        }
    }
}

pub(crate) fn has_diff_rules(table: &Resource<'static>) -> bool {
    !table.all_upgrades().is_empty()
        || !table.all_refusals().is_empty()
        || holds(table, Type::Block(table.block()), has_rules)
}

pub(super) fn holds(table: &Resource<'static>, ty: Type<'static>, test: fn(&Field<'_>) -> bool) -> bool {
    table.fields_within(&optional("", ty)).into_iter().skip(1).any(test)
}

pub(super) fn is_hashed(step: &Step<'_>) -> bool {
    matches!(step, Step::Hashed(..) | Step::HashedTrimmed(..))
}

/// A plan gets state that is upgraded already, which may no longer meet the guard but still holds the digests.
fn with_lasting_digests(upgrade: Upgrade<'static>) -> impl Iterator<Item = Upgrade<'static>> {
    let hashed: Vec<_> = upgrade.steps().iter().copied().filter(is_hashed).collect();
    [upgrade].into_iter().chain((!hashed.is_empty()).then(|| Upgrade::new(Guard::Always, hashed.leak())))
}

/// Equal, short of the fields of blocks.
fn is_alike(a: Type<'_>, b: Type<'_>) -> bool {
    a.to_string() == b.to_string()
}

struct Fitter {
    written: &'static Resource<'static>,
    /// The release that is really there, with no rules.
    live: Resource<'static>,
    stem: Stem,
    skipped: BTreeSet<String>,
}

impl Fitted {
    /// `is_older` says that the release is of an earlier series, whose current state the upgrades would take for old.
    pub(crate) fn new(
        written: &'static Resource<'static>,
        live: Resource<'static>,
        is_older: bool,
        stem: Stem,
    ) -> Fitted {
        let mut fitter = Fitter { written, live, stem, skipped: BTreeSet::new() };
        let block = fitter.block(live.block(), written.block(), "");
        let mut table =
            Resource::new(written.name(), block).schema_version(live.version()).also_secret(written.other_secrets());
        table = table.scope(written.scope_settings()).constraints(written.all_constraints());
        if written.has_legacy_types() {
            table = table.legacy_types();
        }

        let upgrades = written.all_upgrades().iter().filter_map(|upgrade| fitter.upgrade(upgrade, &table, is_older));
        table = table.upgrades(upgrades.flat_map(with_lasting_digests).collect::<Vec<_>>().leak());
        table = table.refuse(fitter.refusals());
        let tested = written.identity_tests().iter().chain(written.guard_deletes_tests()).map(|(path, _)| path);
        let mut paths =
            written.identity_conditions().iter().map(|(path, _)| path).chain(tested).chain(written.identity_keys());
        if written.guards_deletes()
            && paths.all(|path| fitter.has(&table, path) || fitter.can_do_without(path, is_older))
        {
            table = table.identity(written.identity_keys()).guard_deletes_if(written.guard_deletes_tests());
            table = table.identity_when(written.identity_conditions()).identity_if(written.identity_tests());
        } else if written.guards_deletes() {
            fitter.skipped.insert("guard_deletes".into());
        }

        let more = fitter
            .skipped
            .len()
            .checked_sub(MOST_NAMED)
            .filter(|more| *more > 0)
            .map(|more| format!(", and {more} more"));
        let named = fitter.skipped.iter().take(MOST_NAMED).cloned().collect::<Vec<_>>().join(", ");
        let detail = format!(
            "These rules for {} were written for another release of the provider, and are not applied: {named}{}.",
            written.name(),
            more.unwrap_or_default()
        );
        let warning = (!named.is_empty()).then(|| Diagnostic::warning("skips rules that do not fit", detail));
        Fitted { table, warning }
    }

    pub(super) fn autonames(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.table.block().fields().iter().filter(|field| field.naming().is_some()).map(Field::name)
    }
}

impl Fitter {
    /// Whether the live release has the field as the rules know it, or neither has it.
    fn has(&self, live: &Resource<'static>, path: &str) -> bool {
        match (live.field(path), self.written.field(path)) {
            (Some(live), Some(written)) => is_alike(live.ty(), written.ty()),
            (live, written) => live.is_none() && written.is_none(),
        }
    }

    /// Whether an identity holds although the live release lacks the field at `path`: a setting of the scope stands in
    /// for it, or it is an option that came later, and so is unset everywhere.
    fn can_do_without(&self, path: &str, is_older: bool) -> bool {
        let is_later_option =
            is_older && self.written.field(path).is_some_and(|field| field.presence() == Presence::Optional);
        self.live.field(path).is_none() && (self.written.scope_settings().contains(&path) || is_later_option)
    }

    fn refusals(&mut self) -> &'static [(Tests<'static>, &'static str)] {
        let mut refusals = self.written.all_refusals().to_vec();
        refusals.retain(|(condition, _)| condition.iter().all(|(path, _)| self.has(&self.live, path)));
        if refusals.len() < self.written.all_refusals().len() {
            self.skipped.insert("a refusal".into());
        }
        refusals.leak()
    }

    fn can_rely(&self, reliance: Reliance<'_>, live: &Resource<'static>) -> bool {
        match reliance {
            Reliance::Nothing => true,
            Reliance::VersionAbove(version) => version < live.version(),
            Reliance::Fields(first, second) => self.has(live, first) && second.is_none_or(|path| self.has(live, path)),
            Reliance::Tidies(path) => self.has(live, path),
        }
    }

    fn block(
        &mut self,
        live: &'static Block<'static>,
        written: &'static Block<'static>,
        prefix: &str,
    ) -> &'static Block<'static> {
        let twin = |rules: &Field<'_>| {
            live.field(rules.name())
                .is_some_and(|field| is_alike(field.ty(), rules.ty()) && field.presence() != Presence::Output)
        };
        for rules in written
            .fields()
            .iter()
            .filter(|rules| !twin(rules) && (has_rules(rules) || holds(self.written, rules.ty(), has_rules)))
        {
            self.skipped.insert(format!("those on {prefix}{}", rules.name()));
        }
        let fit = |field: &Field<'static>| {
            written
                .field(field.name())
                .filter(|rules| twin(rules))
                .map_or(*field, |rules| self.field(field, rules, prefix))
        };
        block_of(live.fields().iter().map(fit).collect())
    }

    fn ty(&mut self, live: Type<'static>, written: Type<'static>, prefix: &str) -> Type<'static> {
        match (live, written) {
            (Type::Block(live), Type::Block(written)) => Type::Block(self.block(live, written, prefix)),
            (Type::List(live), Type::List(written)) => Type::List(leak(self.ty(*live, *written, prefix))),
            (Type::Set(live), Type::Set(written)) => Type::Set(leak(self.ty(*live, *written, prefix))),
            (Type::Map(live), Type::Map(written)) => Type::Map(leak(self.ty(*live, *written, prefix))),
            _ => live,
        }
    }

    fn field(&mut self, live: &Field<'static>, rules: &Field<'static>, prefix: &str) -> Field<'static> {
        let path = format!("{prefix}{}", live.name());
        let ty = self.ty(live.ty(), rules.ty(), &format!("{path}."));
        let naming = rules.naming().filter(|_| prefix.is_empty() && !live.is_write_only());
        let has_keys = |kind: &Kind<'_>| match (kind, self.written.block_of(ty)) {
            (Kind::Keys(keys), block) => keys.iter().all(|key| block.is_some_and(|block| block.field(key).is_some())),
            _ => true,
        };
        let kinds = if rules.kinds().iter().all(has_keys) { rules.kinds() } else { &[] };
        let mut verdicts = rules.all_rules().to_vec();
        verdicts.retain(|rule| rule.other_paths(&path).iter().all(|other| self.has(&self.live, other)));
        if naming.is_some() != rules.naming().is_some() || kinds != rules.kinds() || verdicts != rules.all_rules() {
            self.skipped.insert(format!("those on {path}"));
        }

        let start = match live.presence() {
            Presence::Required if naming.is_none() => required,
            Presence::Output => output,
            presence
                if presence == Presence::Computed || rules.presence() == Presence::Computed && ty.holds_block() =>
            {
                computed
            }
            _ => optional,
        };
        let marks: [(bool, fn(_) -> _); 5] = [
            (live.is_sensitive() || rules.is_sensitive(), Field::sensitive),
            (live.is_write_only() || rules.is_write_only(), Field::write_only),
            (rules.is_exact(), Field::exact),
            (rules.replacement() == Some(true), Field::replaces),
            (rules.replacement() == Some(false), Field::in_place),
        ];
        let field = marks
            .into_iter()
            .filter(|(on, _)| *on)
            .fold(start(live.name(), ty).insensitive(kinds).rules(verdicts.leak()), |field, (_, mark)| mark(field));
        let cut = Vec::from_iter((self.stem == Stem::TypeName).then_some(Naming::Truncate));
        let field = naming.into_iter().fold(field, |field, options| field.autoname([options, &cut].concat().leak()));
        let field = if rules.is_constant() { field.constant() } else { field };
        rules.default_value().map_or(field, |default| field.default_by(default))
    }

    /// A step that only tidies one field is left out alone. Any other may be what the rest rely on.
    fn upgrade(
        &mut self,
        upgrade: &Upgrade<'static>,
        live: &Resource<'static>,
        is_older: bool,
    ) -> Option<Upgrade<'static>> {
        // It gives old state the later series' defaults, which an earlier one does not miss.
        let only_fills = upgrade.steps().iter().all(|step| matches!(step, Step::Fill(..)));
        if is_older && only_fills && upgrade.guard() == Guard::Always {
            return None;
        }
        let (mut is_sound, mut steps) = (!is_older && self.can_rely(upgrade.guard().reliance(), live), Vec::new());
        for step in upgrade.steps() {
            match step.reliance() {
                Reliance::Tidies(path) if !self.has(live, path) => {
                    self.skipped.insert(format!("the upgrade of {path}"));
                }
                reliance => {
                    is_sound &= self.can_rely(reliance, live);
                    steps.push(*step);
                }
            }
        }
        self.skipped.extend((!is_sound).then(|| "an upgrade".into()));
        is_sound.then(|| Upgrade::new(upgrade.guard(), steps.leak()))
    }
}
