//! A key that is right, in a place that is wrong.

use crate::schemas::cloud;
use crate::support::{Project, column};

fn help(rules: &str) -> String {
    column(&Project::new(&cloud()[1..], rules).json("check")["diagnostics"], "help").join("\n")
}

#[test]
fn it_is_told_where_it_belongs() {
    for (rules, home) in [
        ("identity = ['name']", "`identity` belongs directly under `[resources.NAME]`"),
        ("[acme_bucket]\nidentity = ['name']", "belong under `[resources.acme_bucket]`"),
        (
            "[resources.acme_bucket]\nrelease = '1.0.0'",
            "`release` belongs at the top of `provider.toml`",
        ),
        ("[resources.acme_bucket]\nmax_length = 9", "`max_length` belongs under `autoname.FIELD`"),
        (
            "[resources.acme_bucket]\nsteps = []",
            "`steps` belongs under `[[resources.NAME.upgrades]]`",
        ),
        (
            "[resources.acme_bucket.autoname.name]\nguard_deletes = true",
            "`guard_deletes` belongs directly under",
        ),
        (
            "[resources.acme_bucket.insensitive]\nname = 'case'\nidentity = ['name']",
            "is taken for a field here",
        ),
        (
            "[resources.acme_bucket.defaults]\nsize = 1\nguard_deletes = true",
            "is taken for a field here",
        ),
        (
            "[[resources.acme_bucket.examples]]\ninputs = {}\naction = 'create'\nidentity = ['name']",
            "`identity` belongs directly under",
        ),
    ] {
        assert!(help(rules).contains(home), "{rules}: {}", help(rules));
    }
}

#[test]
fn a_slip_for_a_key_that_belongs_here_is_still_a_slip() {
    assert_eq!(help("[resources.acme_bucket]\nidentiy = ['name']"), "did you mean `identity`?");
}
