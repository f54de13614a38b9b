//! Rules that the provider's requests to the stub point to. The stub is not the service, so each
//! is for a maintainer to confirm.

use schema_overlay::probed::object::{ProbedObject, SecondCreate, Sharing, SoftDelete};
use schema_overlay::resolved::ResolvedResource;
use schema_overlay::spelling;

use super::{Basis, Suggestion, is_nameable};

pub(super) fn of<'a>(
    resource: &ResolvedResource<'a>,
    object: &ProbedObject,
) -> Vec<Suggestion<'a>> {
    let mut drafts = Vec::new();
    if resource.table.identity_keys().is_empty() {
        // `identity = false` is a maintainer's word.
        let sharing = object.shared.as_ref().filter(|_| resource.fact("identity").is_none());
        drafts.extend(
            sharing.map(|sharing| conditional_identity(&sharing.value)).unwrap_or_default(),
        );
    } else {
        let second_create = object.second_create.as_ref().map(|placed| placed.value);
        drafts.extend((second_create == Some(SecondCreate::Overwrites)).then(guard));
        drafts.extend(object.soft_delete.as_ref().map(|sign| soft_delete(sign.value)));
    }

    let mut suggestions = Vec::new();
    for Draft { rule, value, reason, basis } in drafts {
        if resource.fact(rule).is_none() {
            let toml = format!("{rule} = {value}");
            let r#type = resource.table.name();
            suggestions.push(Suggestion {
                r#type,
                path: None,
                rule,
                toml,
                reason: reason.to_owned(),
                basis,
                from: None,
            });
        }
    }
    suggestions
}

struct Draft {
    rule: &'static str,
    value: String,
    reason: &'static str,
    basis: Basis,
}

fn guard() -> Draft {
    Draft {
        rule: "guard_deletes",
        value: "true".to_owned(),
        reason: "a create sends what an update does, and leaves nothing of an earlier one.",
        basis: Basis::Evidence(
            "in the service's docs that this call succeeds on an object that is there".to_owned(),
        ),
    }
}

fn soft_delete(sign: SoftDelete) -> Draft {
    let verify = "that a create is refused under the name of a deleted object".to_owned();
    let (reason, basis) = match sign {
        SoftDelete::DeletedState => {
            ("a read takes an object in the state DELETED for gone.", Basis::Evidence(verify))
        }
        SoftDelete::RecoveryWindow => ("a delete has a recovery window.", Basis::Evidence(verify)),
        // Most such objects are settings, which a create simply writes again.
        SoftDelete::WritesNothing => {
            ("a delete writes nothing, so the object stays.", Basis::Hazard(verify))
        }
    };
    Draft { rule: "soft_delete", value: "true".to_owned(), reason, basis }
}

/// Keys that name one resource's object only while a flag has one value.
fn conditional_identity(sharing: &Sharing) -> Vec<Draft> {
    let Some((flag, value)) = &sharing.unless else { return Vec::new() };
    if sharing.keys.is_empty()
        || !sharing.keys.iter().flat_map(|key| key.split('.')).all(is_nameable)
    {
        return Vec::new();
    }
    let identity = Draft {
        rule: "identity",
        value: spelling::array(sharing.keys.iter().map(|key| spelling::string(key))),
        reason: "these inputs move the object's address.",
        basis: Basis::Evidence("it together with `identity_when`".to_owned()),
    };
    let condition = Draft {
        rule: "identity_when",
        value: format!("{{ {} = {value} }}", spelling::key(flag)),
        reason: "with the other value, a create leaves the elements that were there.",
        basis: Basis::Evidence(
            "that with this value, one resource owns the whole object".to_owned(),
        ),
    };
    vec![identity, condition]
}
