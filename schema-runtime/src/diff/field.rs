//! Blocks, fields and single values.

use std::cmp::Ordering;

use super::stored_inputs::WrittenMembers;
use super::{At, Differ, KindName, Mode, Reason, Sides};
use crate::problem::Problem;
use crate::table::{Block, DefaultValue, Field, Kind, Type};
use crate::value::{Map, NULL, Value, member};
use crate::{constraints, kind};

/// Looks members up by walking them once, for names that are asked for in order.
fn cursor<'v>(members: &'v Map) -> impl FnMut(&str) -> &'v Value {
    let mut entries = members.iter();
    let mut current = entries.next();
    move |name| {
        while let Some((key, value)) = current {
            let order = if key == name { Ordering::Equal } else { key.as_str().cmp(name) };
            if order.is_gt() {
                break;
            }
            current = entries.next();
            if order.is_eq() {
                return value;
            }
        }
        &NULL
    }
}

/// Whether `state` says anything about a field that was `sent`. Services leave out some fields, and
/// empty values.
fn has_word_on(state: &Map, field: &Field<'_>, sent: &Value) -> bool {
    state.get(field.name).is_some_and(|stored| !stored.is_null() || !sent.is_empty_collection())
}

fn is_its_constant(field: &Field<'_>, value: &Value) -> bool {
    field.constant_value().is_some_and(|constant| constant.same(value))
}

impl<'d> Differ<'d> {
    pub(super) fn block(
        &mut self,
        block: &Block<'d>,
        old: &Map,
        new: &Map,
        written: Option<WrittenMembers<'_>>,
        at: At<'_>,
    ) {
        let mut old_member = cursor(old);
        let mut new_member = cursor(new);
        for field in block.fields() {
            if !field.is_compared() {
                self.write_only_field(field, [old, new], written, at);
                continue;
            }
            let mut sides =
                Sides { old: old_member(field.name), new: new_member(field.name), written: None };
            let last_input;
            if let Some(written) = written {
                if self.mode == Mode::Covering
                    && (sides.new.is_null() || !has_word_on(old, field, sides.new))
                {
                    continue;
                }
                sides.written = Some(written.field(field.name));
                let may_stand_in = self.excuses_the_unwritten() || field.input_only;
                last_input =
                    written.in_place_of_state(field, old, sides.new).filter(|_| may_stand_in);
                sides.old = last_input.as_ref().unwrap_or(sides.old);
            }
            if sides.are_plainly_same(field.ty)
                || sides.old.is_null() && is_its_constant(field, sides.new)
            {
                continue;
            }
            let trail = at.field((old, new), field.name);
            let start = self.start();
            if self.applies_rules && self.is_stood_in_for(block, field, [old, new], at.step(&trail))
            {
                continue;
            }
            self.field(field, sides, at.step(&trail));
            let may_follow_other =
                self.applies_rules && field.replacement.is_none() && self.has_changed_since(start);
            if may_follow_other && self.replaces_by_other_field(block, field, [old, new]) {
                self.found.changes[start.changes..]
                    .iter_mut()
                    .for_each(|change| change.replaces = true);
            }
        }
    }

    /// A write-only field, which differs only where the stored inputs can say what was last sent.
    fn write_only_field(
        &mut self,
        field: &Field<'d>,
        [old, new]: [&Map; 2],
        written: Option<WrittenMembers<'_>>,
        at: At<'_>,
    ) {
        let Some(written) = written.filter(|_| field.write_only && !self.excuses_the_unwritten())
        else {
            return;
        };
        let sides =
            Sides { old: written.field(field.name), new: member(new, field.name), written: None };
        if !sides.old.same(sides.new) {
            let trail = at.field((old, new), field.name);
            self.change(sides, at.step(&trail), false);
        }
    }

    /// A field whose two sides are not plainly the same.
    fn field(&mut self, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) {
        if field.rules.is_empty() || !self.applies_rules {
            return self.set_or_unset_field(field, sides, at);
        }
        let rest = if self.mode == Mode::Covering {
            None
        } else {
            self.without_additions(field, sides, at)
        };
        let (sides, at) = match &rest {
            Some(rest) => (Sides { old: &rest.value, ..sides }, at.leaving_out(&rest.left_out)),
            None => (sides, at),
        };
        let start = self.start();
        self.set_or_unset_field(field, sides, at);
        if self.has_changed_since(start) {
            self.give_verdicts(field, sides, start, at);
        }
    }

    fn set_or_unset_field(&mut self, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) {
        let start = self.start();
        if !sides.new.is_null() {
            self.set_field(field, sides, at);
        } else if !sides.old.is_null() && !self.may_stay_unset(field, sides, at) {
            self.set_field(field, sides, at);
            self.need_written(sides, start, at);
        }
    }

    /// Whether a stored value is no change, although the inputs leave the field unset.
    fn may_stay_unset(&mut self, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) -> bool {
        // Inputs hold every default that is not withheld.
        let stays =
            match field.default {
                Some(DefaultValue::Json(default)) => {
                    let default = Value::from_literal_json(default).unwrap_or_default();
                    self.agrees(|this| this.set_field(field, Sides { new: &default, ..sides }, at))
                        || self.is_ceded(at)
                }
                Some(
                    DefaultValue::Rust(_) | DefaultValue::Field(..) | DefaultValue::Setting(..),
                ) if self.is_ceded(at) => true,
                _ => {
                    let is_nothing = |written: &Value| {
                        written.is_null() || !field.ty.is_block() && written.is_empty_collection()
                    };
                    let is_services = field.is_computed() || self.excuses_the_unwritten();
                    return sides
                        .written
                        .map_or(field.is_computed(), |written| is_services && is_nothing(written));
                }
            };
        if stays {
            self.ignore(at, [Reason::Default]);
        }
        stays
    }

    /// Whether a conflicting field is both written and stored, so that the service owns this one.
    fn is_ceded(&self, at: At<'_>) -> bool {
        let (old, new) = at.nesting();
        constraints::rivals(self.resource, &at.location().path()).iter().any(|rival| {
            let written = rival.values(self.resource, &new);
            // Older SDKs store an unset field as its empty value.
            let counts = |stored: &&Value| {
                !stored.is_blank() || written.iter().any(|value| value.same(stored))
            };
            !written.is_empty() && rival.values(self.resource, &old).iter().any(counts)
        })
    }

    /// Compares the two values of a field under its rules, whoever set them.
    pub(super) fn set_field(&mut self, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) {
        let at = at.replacing(field.replacement.unwrap_or(at.replaces));
        let start = self.start();
        if self.equal_by_digest(sides, at) {
            return self.ignore(at, [Reason::Digest]);
        }
        if self.is_empty(field, sides.old) && self.is_empty(field, sides.new) {
            return self.ignore_emptiness(field, sides, at);
        }
        match self.normalised_by_hook(field, sides) {
            Some((old, new)) => {
                self.value(
                    field.ty,
                    field.kinds,
                    Sides { old: &old, new: &new, written: None },
                    at,
                );
                if !sides.old.same(sides.new) {
                    self.ignore(
                        at,
                        field
                            .kinds
                            .iter()
                            .find(|kind| matches!(kind, Kind::Rust(_)))
                            .map(Reason::kind),
                    );
                }
                self.collapse(start, sides, at);
            }
            None => self.value(field.ty, field.kinds, sides, at),
        }
        if self.has_changed_since(start)
            && !at.replaces
            && self.applies_rules
            && self.meets_a_condition(field, sides, at)
        {
            self.found.changes[start.changes..]
                .iter_mut()
                .for_each(|change| change.replaces = true);
        }
    }

    /// Lists the difference between two values that both equal unset.
    fn ignore_emptiness(&mut self, field: &Field<'d>, sides: Sides<'_>, at: At<'_>) {
        let has_no_block =
            |side: &Value| field.ty.is_repeated_block() && (side.is_null() || side.is_blank());
        let is_by_schema = has_no_block(sides.old) && has_no_block(sides.new);
        if sides.old.same(sides.new) || is_by_schema && !self.lists_every_spelling {
            return;
        }
        let name = KindName::of(if sides.old.is_zero() || sides.new.is_zero() {
            &Kind::Zero
        } else if field.kinds.contains(&Kind::EmptyEntries) {
            &Kind::EmptyEntries
        } else {
            &Kind::Empty
        });
        let is_stated = field.kinds.iter().any(|kind| KindName::of(kind) == name);
        if self.resource.legacy_types && !is_stated && !self.lists_every_spelling {
            self.ignore(at, [Reason::LegacyTypes(name)]);
        } else {
            self.ignore(at, [Reason::Kind(name)]);
        }
    }

    fn equal_by_digest(&self, sides: Sides<'_>, at: At<'_>) -> bool {
        let (false, Some(digest), Some(text)) =
            (self.hashed.is_empty(), sides.old.as_str(), sides.new.as_str())
        else {
            return false;
        };
        let path = at.location().path();
        self.hashed.iter().any(|hashed| hashed.path == path && hashed.is_digest_of(digest, text))
    }

    fn normalised_by_hook(
        &mut self,
        field: &Field<'d>,
        sides: Sides<'_>,
    ) -> Option<(Value, Value)> {
        let hook = field
            .kinds
            .iter()
            .find_map(|kind| if let Kind::Rust(hook) = kind { Some(hook) } else { None })?;
        let Some(function) = hook.function else {
            if !sides.old.same(sides.new) {
                self.report(Problem::unlinked(
                    hook.path,
                    &format!("`{}` is compared without it", field.name),
                ));
            }
            return None;
        };
        let is_readable = |value: &Value| !value.holds_unreadable();
        let normalise =
            |value: &Value| if value.is_null() { Value::Null } else { function(value.reveal()) };
        (is_readable(sides.old) && is_readable(sides.new))
            .then(|| (normalise(sides.old), normalise(sides.new)))
    }

    pub(super) fn value(
        &mut self,
        declared: Type<'d>,
        kinds: &[Kind<'d>],
        sides: Sides<'_>,
        at: At<'_>,
    ) {
        if sides.are_plainly_same(declared) {
            return;
        }
        let start = self.start();
        let ty = self.resource.narrow(declared, sides.new);
        let same_alternative =
            !matches!(declared, Type::OneOf(_)) || ty == self.resource.narrow(declared, sides.old);
        match (sides.old.reveal(), sides.new.reveal()) {
            (Value::Unknown, _) | (_, Value::Unknown) => {
                self.undecided = true;
                self.whole_change(declared, sides, at);
            }
            (Value::Null, Value::Null) => {}
            (Value::Null, _) | (_, Value::Null) => self.whole_change(declared, sides, at),
            (Value::Encrypted(_), _) | (_, Value::Encrypted(_)) => {
                self.report(Problem::encrypted(at.location()));
                self.whole_change(declared, sides, at);
            }
            (Value::String(old), Value::String(new)) if old != new => {
                self.text(kinds, (old, new), sides, at)
            }
            (Value::List(_), Value::List(_)) if same_alternative => {
                self.list(ty, kinds, sides, at);
                if !ty.holds_block() {
                    self.collapse(start, sides, at);
                }
            }
            (Value::Map(old), Value::Map(new)) if same_alternative => {
                match (ty, sides.old.tagged_essence(), sides.new.tagged_essence()) {
                    (Type::Block(block), None, None) => {
                        self.block(block, old, new, sides.written.map(WrittenMembers::of), at);
                    }
                    (_, None, None) => self.map(ty, kinds, sides, at),
                    (_, Some(old), Some(new)) if old.same(&new) => {}
                    _ => self.whole_change(declared, sides, at),
                }
            }
            _ if sides.old.same(sides.new) => {}
            _ => self.whole_change(declared, sides, at),
        }
        // The paths inside a secret would show its keys.
        if sides.is_secret() {
            self.collapse(start, sides, at);
        }
    }

    fn text(&mut self, kinds: &[Kind<'d>], (old, new): (&str, &str), sides: Sides<'_>, at: At<'_>) {
        let compare = |kinds: &[Kind<'_>]| {
            kind::same_text(kinds, (old, self.old_context), (new, self.new_context))
        };
        let verdict = compare(kinds);
        if verdict != Some(true) {
            self.undecided |= verdict.is_none();
            return self.change(sides, at, at.replaces);
        }
        // Names the kinds that it took, by leaving out each that it can do without.
        let mut needed = kinds.to_vec();
        for index in (0..kinds.len()).rev() {
            let kind = needed.remove(index);
            if compare(&needed) != Some(true) {
                needed.insert(index, kind);
            }
        }
        self.ignore(at, needed.iter().map(Reason::kind));
    }
}
