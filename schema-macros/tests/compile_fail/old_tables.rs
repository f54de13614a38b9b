// As the tables of release 2 state their format.
const _: () = ::schema_runtime::table::require_format(3);

fn main() {}
