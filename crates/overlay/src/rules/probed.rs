//! The probed layer as the rules see it. Each key takes its own facts from here; legacy types have
//! no key.

use std::ops::Bound::{Included, Unbounded};
use std::rc::Rc;

use schema_runtime::identity::is_own_name;
use schema_runtime::table::Kind;

use super::{Outcome, Rule, Subject};
use crate::check::Checker;
use crate::check::rank::Heading;
use crate::diagnostic::{Code, Diagnostic};
use crate::folder::Folder;
use crate::glob::PathGlob;
use crate::impact::Impact::{Disruptive, Masking};
use crate::impact::{Comparison, Effects, RuleChange};
use crate::model::Attribute;
use crate::probed::file::HOW_TO_RENEW;
use crate::probed::object::NamedBy;
use crate::probed::{Placed, Probed, ProbedField, ProbedResource, Respelling, Verdict};
use crate::resolved::{Fact, Origin, Stated};
use crate::source::{Located, Span};
use crate::spelling::{Spelling, TRUE};
use crate::syntax::reader::Path;
use crate::syntax::tokens::Names;

pub(super) const RULE: Rule = Rule {
    keys: Vec::new,
    names: |_| Names::Nowhere,
    vocabulary: Vec::new,
    read: |_, _, _| {},
    resolve,
    compare,
};
const ASSIGNED: &str = "assigned";
const LEGACY_TYPES: &str = "legacy_type_system";

/// What the probe saw of one resource.
pub(super) struct Evidence<'a> {
    file: &'a Probed,
    pub(super) resource: &'a ProbedResource,
    /// What its facts stand under, as rules stand under `[resources.NAME]`.
    pub(super) heading: Rc<Heading>,
    /// Those of its identity.
    pub(super) keys: Vec<Path>,
}

/// What the probe saw of one field.
#[derive(Clone, Copy)]
pub(super) struct Finding<'e, 'a> {
    evidence: &'e Evidence<'a>,
    placed: &'a Placed<ProbedField>,
    pub(super) path: &'a str,
    pub(super) facts: &'a ProbedField,
}

impl<'a> Evidence<'a> {
    pub(super) fn of(folder: &'a Folder, name: &str) -> Option<Self> {
        let (file, resource) = folder.probed_resource(name)?;
        let mut keys = Vec::new();
        if let Some(identity) = &resource.identity {
            let paths = identity.value.iter().filter_map(|key| PathGlob::parse(key).ok());
            keys.extend(paths.map(|value| Located { value, span: file.span(identity) }));
        }
        Some(Evidence {
            file,
            resource,
            heading: Heading::new(name, Span::new(&file.source, 0..0)).into(),
            keys,
        })
    }

    pub(super) fn on(&self, path: &str) -> Option<Finding<'_, 'a>> {
        let (path, placed) = self.resource.fields.get_key_value(path)?;
        Some(Finding { evidence: self, placed, path, facts: &placed.value })
    }

    pub(super) fn has_decided(&self, path: &str) -> bool {
        self.on(path).is_some_and(|finding| finding.facts.change != Verdict::Undecided)
    }

    /// Whether a change of this key replaces, although the plans have not said so.
    ///
    /// A key of upstream's does where they have said nothing. One that applies have tested does only
    /// if its update leaves the old object behind.
    pub(super) fn implies_replacement(&self, key: &str) -> bool {
        let object = &self.resource.object;
        if object.verdict() != Some(NamedBy::Inputs) {
            return !self.has_decided(key);
        }
        object.relocated_by.as_ref().is_some_and(|keys| keys.value.iter().any(|each| each == key))
    }

    /// The path of the required field that names the object itself. Of several that are called so,
    /// that is a key, and then a plain `name`.
    pub(super) fn own_name(
        &self,
        type_name: &str,
        is_required: impl Fn(&str) -> bool,
    ) -> Option<&'a str> {
        let mut candidates = Vec::new();
        for (path, placed) in &self.resource.fields {
            let name = path.rsplit('.').next().unwrap_or(path);
            if placed.value.drawn.is_some() && is_own_name(type_name, name) && is_required(path) {
                let is_key = self.keys.iter().any(|key| key.value.as_str() == path);
                candidates.push((is_key, name == "name", path.as_str()));
            }
        }
        candidates.into_iter().max().map(|(.., path)| path)
    }

    /// The settings that are a part of its address.
    pub(super) fn scope(&self) -> Vec<Located<&'a str>> {
        let Some(scope) = &self.resource.object.scope else { return Vec::new() };
        let located = |name: &'a String| Located { value: name.as_str(), span: self.span(scope) };
        scope.value.iter().map(located).collect()
    }

    /// That the service names the object, so that no identity is missing.
    pub(super) fn assigned(&self) -> Option<Fact<'a>> {
        let named_by = self.resource.object.named_by.as_ref()?;
        let fact = Fact::new(ASSIGNED, self.stated(named_by, TRUE));
        (named_by.value == NamedBy::Service).then_some(fact)
    }

    pub(super) fn has_legacy_types(&self) -> bool {
        self.resource.legacy_type_system.as_ref().is_some_and(|flag| flag.value)
    }

    pub(super) fn span<T>(&self, fact: &Placed<T>) -> Span {
        self.file.span(fact)
    }

    pub(super) fn stated<T>(&self, fact: &Placed<T>, value: Spelling<'a>) -> Stated<'a> {
        Stated { value, origin: Some(Rc::new(Origin { span: self.span(fact), wildcard: None })) }
    }

    /// As [`Evidence::has_inputs`], for its keys. Where no input names the object, they are its scope.
    pub(super) fn has_its_keys(
        &self,
        checker: &mut Checker<'_, '_>,
        subject: &Subject<'_, '_>,
        span: &Span,
    ) -> bool {
        let keys = self.keys.iter().map(|key| key.value.as_str());
        let scope = self.scope();
        keys.clone().eq(scope.iter().map(|setting| setting.value))
            || self.has_inputs(checker, subject, keys, span)
    }

    /// Whether the fact at `span` names some fields, all of them inputs. If not, that is reported.
    pub(super) fn has_inputs<'p>(
        &self,
        checker: &mut Checker<'_, '_>,
        subject: &Subject<'_, '_>,
        mut paths: impl ExactSizeIterator<Item = &'p str>,
        span: &Span,
    ) -> bool {
        let is_input = |path| {
            checker.folder.blocks.field_at(subject.root(), path).is_some_and(Attribute::is_input)
        };
        let fits = paths.len() > 0 && paths.all(is_input);
        if !fits {
            checker.sink.push_once(misfit(span));
        }
        fits
    }
}

impl<'a> Finding<'_, 'a> {
    pub(super) fn span(&self) -> Span {
        self.evidence.span(self.placed)
    }

    pub(super) fn stated(&self, value: Spelling<'a>) -> Stated<'a> {
        self.evidence.stated(self.placed, value)
    }

    /// The respellings that are proved of it, by plans or, for a key, by requests.
    pub(super) fn respellings(&self) -> Vec<Respelling> {
        let of_keys = self.evidence.resource.object.key_kinds.as_ref();
        let as_key = of_keys.and_then(|kinds| kinds.value.get(self.path));
        self.facts.kinds.iter().chain(as_key.into_iter().flatten()).copied().collect()
    }

    /// `value`, at the place where the file has the [respellings](Finding::respellings).
    pub(super) fn stated_respellings(&self, value: Spelling<'a>) -> Stated<'a> {
        match &self.evidence.resource.object.key_kinds {
            Some(of_keys) if self.facts.kinds.is_empty() => self.evidence.stated(of_keys, value),
            _ => self.stated(value),
        }
    }

    /// Whether some plan has had the block that it is in, and so would have shown its default.
    pub(super) fn is_in_planned_block(&self) -> bool {
        let prefix = &self.path[..self.path.rfind('.').map_or(0, |dot| dot + 1)];
        let onwards = self.evidence.resource.fields.range::<str, _>((Included(prefix), Unbounded));
        let mut inside = onwards
            .take_while(|(path, _)| path.starts_with(prefix))
            .map(|(_, placed)| &placed.value);
        inside.any(|facts| {
            facts.default.is_some()
                || ![Verdict::Undecided, Verdict::ByMembers].contains(&facts.change)
        })
    }

    /// What the paths of its members start with, if it is a block that the probe has entered.
    pub(super) fn prefix_of_members(&self) -> Option<String> {
        let prefix = format!("{}.", self.facts.like.as_deref().unwrap_or(self.path));
        let (next, _) = self
            .evidence
            .resource
            .fields
            .range::<str, _>((Included(&*prefix), Unbounded))
            .next()?;
        next.starts_with(&prefix).then_some(prefix)
    }
}

pub(super) fn misfit(span: &Span) -> Diagnostic {
    Diagnostic::error(Code::InvalidProbed, "this fact does not fit the release's snapshot")
        .at(span)
        .help(HOW_TO_RENEW)
}

fn resolve<'a>(_: &mut Checker<'_, 'a>, subject: &Subject<'_, 'a>, outcome: &mut Outcome<'a>) {
    if let Some(probed) = &subject.probed
        && let Some(flag) = probed.resource.legacy_type_system.as_ref().filter(|flag| flag.value)
    {
        let words = vec![Kind::Empty.name(), Kind::Zero.name()];
        outcome.resource.table = outcome.resource.table.legacy_types();
        outcome
            .resource
            .facts
            .push(Fact { words, ..Fact::new(LEGACY_TYPES, probed.stated(flag, TRUE)) });
    }
}

fn compare(comparison: &Comparison<'_>) -> Vec<RuleChange> {
    let added = (Masking, "an empty or zero value no longer differs from an unset one");
    let removed = (Disruptive, "a stored empty or zero value now differs from an unset one");
    let effects = Effects { added, changed: added, removed };
    comparison.single(
        LEGACY_TYPES,
        &effects,
        |table| table.has_legacy_types().then_some(()),
        |_, ()| "true".into(),
    )
}
