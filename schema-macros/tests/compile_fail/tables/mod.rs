use schema_runtime::table::*;

pub static GROUP_ROLES: Resource = Resource::new(
    "group_roles",
    &Block::new(&[
        required("group_id", Type::String),
        required("realm_id", Type::String),
        required("role_ids", Type::Set(&Type::String)),
    ]),
);

pub static SERVER: Resource = Resource::new(
    "server",
    &Block::new(&[
        optional("diskSize", Type::Integer),
        optional("label", Type::String),
        optional("password", Type::String).sensitive(),
        optional("rules", Type::List(&Type::Block(&RULES))),
        required("serverURL", Type::String),
        optional("tree", Type::Block(&TREE)),
        required("type", Type::String),
    ]),
);

static RULES: Block = Block::new(&[required("port", Type::Integer)]);
static TREE: Block = Block::new(&[optional("label", Type::String)]);
