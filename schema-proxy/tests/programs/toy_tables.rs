//! A proxy with every sort of rule, for the provider in `support/toy.rs`.

use schema_runtime::table::*;

static TOY: Provider = Provider::new("toy", "2.0.0", &[&BOX]);

static BOX: Resource = Resource::new("toy_box", &FIELDS)
    .schema_version(1)
    .identity(&["name"])
    .guard_deletes()
    .constraints(&[Constraint::Conflict("name", "prefix")])
    .refuse(&[(&[("note", Test::Equals("\"forbidden\""))], "no box may say that")])
    .upgrades(&[
        Upgrade::new(
            Guard::SchemaVersionAtMost(0),
            &[Step::Rename("color", "colour"), Step::Hashed("key", Digest::Sha1)],
        ),
        Upgrade::new(Guard::Always, &[Step::Rename("password", "key")]),
    ]);

static FIELDS: Block = Block::new(&[
    optional("colour", Type::String).insensitive(&[Kind::Case]).replaces(),
    output("id", Type::String),
    optional("key", Type::String).sensitive().replaces(),
    optional("name", Type::String)
        .autoname(&[Naming::Charset("a-z0-9-"), Naming::MaxLength(12)])
        .replaces(),
    optional("note", Type::String).insensitive(&[Kind::Empty]),
    optional("parts", Type::List(&Type::Block(&PART))),
    optional("prefix", Type::String),
    optional("size", Type::Number).rules(&[
        Rule::ServiceRaises(&[("note", Test::Equals("\"grows\""))], 0),
        Rule::Refuse(
            Transition::new()
                .moving(Motion::Decreases)
                .when(&[("note", Test::Equals("\"fixed\""))]),
            "it cannot shrink",
        ),
    ]),
    optional("spares", Type::Set(&Type::Block(&PART)))
        .rules(&[Rule::ServiceAdds(Addition::Block(&[("label", Test::Equals("\"gift\""))]))]),
]);

static PART: Block = Block::new(&[
    optional("count", Type::Number),
    optional("label", Type::String).insensitive(&[Kind::Case]),
]);

fn main() {
    #[cfg(unix)]
    schema_proxy::serve(&TOY)
}
