use schema_runtime::table::*;

static DISK: Resource = Resource::new(
    "disk",
    &Block::new(&[optional("size", Type::Integer), optional("tiers", Type::List(&Type::String))]),
)
.noted(&[("tiers", Note::Values(&["hot", "cold"]))]);

#[derive(schema_macros::Enum)]
enum Few {
    Hot,
}

#[derive(schema_macros::Enum)]
enum Many {
    Hot,
    Cold,
    DeepFreeze,
}

#[derive(schema_macros::Resource)]
#[resource(table = DISK)]
struct TooFew {
    tiers: Option<Vec<Few>>,
}

#[derive(schema_macros::Resource)]
#[resource(table = DISK)]
struct TooMany {
    tiers: Option<Vec<Many>>,
}

#[derive(schema_macros::Enum)]
enum Twice {
    Hot,
    #[value(rename = "hot")]
    Warm,
}

#[derive(schema_macros::Enum)]
enum Holding {
    Other(String),
}

fn main() {}
