//! What the schemas alone say of a change to one field, wherever that is.

use schema_overlay::model::{Attribute, Engine, Presence, Shape, Syntax};
use schema_overlay::probed::is_engine_id;

use super::Impact::{Breaking, Disruptive, Masking, Safe};
use super::{Effect, Kind};

/// What is known of a field beyond its two schemas.
#[derive(Clone, Copy)]
pub(super) struct Circumstances {
    pub(super) engine: Engine,
    /// Whether both snapshots have syntax and deprecations.
    pub(super) has_surface: bool,
    /// No rule gives it a value where a program leaves it out.
    pub(super) is_required: bool,
    pub(super) has_default: bool,
    pub(super) is_outermost: bool,
}

pub(super) struct Difference {
    pub(super) kind: Kind,
    pub(super) effect: Effect,
    pub(super) values: [Option<String>; 2],
}

pub(super) const DEPRECATED: Effect =
    (Safe, "programs that use it get a warning, and a later release may drop it");

pub(super) fn differences(
    old: &Attribute,
    new: &Attribute,
    known: Circumstances,
) -> Vec<Difference> {
    let mut all = Vec::new();
    let mut note = |kind, effect: Option<Effect>, spell: fn(&Attribute) -> Option<String>| {
        all.extend(effect.map(|effect| Difference { kind, effect, values: [old, new].map(spell) }));
    };
    note(Kind::TypeChanged, retyped(&old.shape, &new.shape), |field| Some(field.shape.to_string()));
    let is_now_required = new.presence == Presence::Required && known.is_required;
    let is_no_input = known.engine == Engine::Terraform
        && new.presence == Presence::Output
        && is_engine_id(&old.name, old.presence == Presence::Computed);
    note(
        if is_now_required { Kind::NowRequired } else { Kind::PresenceChanged },
        presence(old.presence, new.presence, is_now_required, known.has_default)
            .filter(|_| !(is_no_input && known.is_outermost)),
        |field| Some(format!("{:?}", field.presence).to_lowercase()),
    );
    note(Kind::LimitChanged, limit(old, new), |field| {
        field.facts.max_items.map(|most| format!("max_items {most}"))
    });
    note(Kind::SensitivityChanged, sensitivity(old, new, known.engine), |_| None);
    if known.has_surface {
        note(Kind::SyntaxChanged, syntax(old, new), |field| {
            Some(format!("{:?}", field.facts.syntax).to_lowercase())
        });
        let is_now_deprecated = new.facts.deprecated && !old.facts.deprecated;
        note(Kind::Deprecated, is_now_deprecated.then_some(DEPRECATED), |_| None);
    }
    all
}

pub(super) fn removal(old: &Attribute) -> Effect {
    (
        Breaking,
        if old.is_input() { "programs that set it fail" } else { "programs that read it fail" },
    )
}

fn syntax(old: &Attribute, new: &Attribute) -> Option<Effect> {
    let holds_objects = |field: &Attribute| field.is_input() && !field.shape.blocks().is_empty();
    if old.facts.syntax == new.facts.syntax || !holds_objects(old) || !holds_objects(new) {
        return None;
    }
    Some(match new.facts.syntax {
        Syntax::Attribute => (Breaking, "programs that write it as a block fail, and must use `=`"),
        Syntax::Block => (Breaking, "programs that write it with `=` fail, and must use blocks"),
        Syntax::Either => (Safe, "programs may write it as blocks or with `=`"),
    })
}

fn retyped(old: &Shape, new: &Shape) -> Option<Effect> {
    let own = match (old, new) {
        (Shape::Block(_), Shape::Block(_)) => return None,
        _ if std::mem::discriminant(old) == std::mem::discriminant(new)
            && old.parts().len() == new.parts().len() =>
        {
            None
        }
        (Shape::List(_), Shape::Set(_)) => {
            Some((Breaking, "its order no longer counts, and programs that index it fail"))
        }
        (Shape::Set(_), Shape::List(_)) => {
            Some((Disruptive, "its order now counts, so what is stored may differ"))
        }
        (Shape::Integer, Shape::Number) | (_, Shape::Any) => {
            return Some((Safe, "it takes all that it took before"));
        }
        (_, Shape::OneOf(parts)) if parts.iter().any(|part| retyped(old, part).is_none()) => {
            return Some((Safe, "it takes all that it took before"));
        }
        _ => {
            return Some((
                Breaking,
                "programs that use the old type may fail, and stored values need converting",
            ));
        }
    };
    old.parts().iter().zip(new.parts()).map(|(old, new)| retyped(old, new)).fold(own, Option::max)
}

fn presence(
    old: Presence,
    new: Presence,
    is_now_required: bool,
    has_default: bool,
) -> Option<Effect> {
    Some(match (old, new) {
        _ if old == new => return None,
        _ if is_now_required => (Breaking, "programs that leave it out fail"),
        (_, Presence::Output) => (Breaking, "programs that set it fail"),
        (Presence::Computed | Presence::Output, Presence::Optional | Presence::Required) => (
            Disruptive,
            "where programs leave it out, the value that the service chose now counts as a change",
        ),
        (Presence::Optional, Presence::Computed) if has_default => {
            (Safe, "taking it out of a program still goes back to its default")
        }
        (Presence::Optional, Presence::Computed) => {
            (Masking, "taking it out of a program no longer shows, unless it has a default")
        }
        (Presence::Output, _) => (Safe, "programs can now set it"),
        _ => (Safe, "programs may leave it out"),
    })
}

fn limit(old: &Attribute, new: &Attribute) -> Option<Effect> {
    let [was, is] = [old, new].map(|field| field.facts.max_items.unwrap_or(u32::MAX));
    let effect = if is < was {
        (Breaking, "programs with more elements fail")
    } else {
        (Safe, "it takes more elements")
    };
    (was != is && old.shape.is_sequence() && new.shape.is_sequence() && new.is_input())
        .then_some(effect)
}

pub(super) fn members_of_enum(old: &Attribute, new: &Attribute) -> Option<Effect> {
    let takes_all = |wide: &Attribute, narrow: &Attribute| {
        let wide = &wide.facts.values;
        let narrow = &narrow.facts.values;
        wide.is_empty() || !narrow.is_empty() && narrow.iter().all(|value| wide.contains(value))
    };
    match (takes_all(new, old), takes_all(old, new)) {
        (true, true) => None,
        (true, false) => Some((Safe, "it takes more values")),
        (false, _) => Some((Breaking, "programs with a value that is no longer listed fail")),
    }
}

fn sensitivity(old: &Attribute, new: &Attribute, engine: Engine) -> Option<Effect> {
    Some(match [old, new].map(|field| (field.facts.write_only, field.facts.sensitive)) {
        [(false, _), (true, _)] => {
            (Masking, "it is now write-only, so a change to it no longer shows")
        }
        [(true, _), (false, _)] => {
            (Disruptive, "it is no longer write-only, and stored resources lack it")
        }
        [(_, false), (_, true)] if engine == Engine::Terraform => {
            (Breaking, "it is now sensitive, so an output that shows it fails unless it is too")
        }
        [(_, false), (_, true)] => (Safe, "it is now secret"),
        [(_, true), (_, false)] => (Safe, "it is no longer sensitive, so engines now print it"),
        _ => return None,
    })
}
