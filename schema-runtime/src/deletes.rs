//! What becomes of a delete whose object another resource has, or may have.
//!
//! This is the last step of the judge. It lies here since [`plan`](crate::plan()) takes it too, on
//! claims that it finds itself.

/// What is known of the other resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The other may have the object, or be about to make it.
    Possible,
    /// The other will surely create the object.
    Creates,
    /// The other surely has the object, and keeps it.
    Keeps,
}

/// What the one who asks can see of the other steps, and do about a delete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Footing {
    /// The asker makes the plan, and so chooses the order of the steps.
    MakesPlan,
    /// The asker has an engine's whole plan before any step runs.
    SeesPlan,
    /// The asker sees only the calls that an engine has made so far.
    SeesCalls,
}

/// What becomes of the delete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The delete reaches the provider.
    Run,
    /// The delete reaches the provider before the other resource's step does.
    RunFirst,
    /// Only the record is dropped.
    Skip,
    /// The user must settle it first.
    Stop,
}

/// The verdict on a delete. One that `is_guarded` is of an object that a create takes over.
pub fn verdict(claim: Claim, footing: Footing, is_guarded: bool) -> Verdict {
    match (footing, claim) {
        (Footing::MakesPlan, Claim::Keeps) => Verdict::Skip,
        (Footing::MakesPlan, Claim::Creates | Claim::Possible) => Verdict::RunFirst,
        (_, Claim::Keeps) | (Footing::SeesPlan, Claim::Creates) if is_guarded => Verdict::Skip,
        // Among calls, a create that is not over has failed, perhaps half-way.
        (Footing::SeesPlan | Footing::SeesCalls, _) => Verdict::Stop,
    }
}
