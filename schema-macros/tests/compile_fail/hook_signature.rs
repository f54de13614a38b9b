use schema_runtime::table::*;

mod hooks {
    pub fn fold(text: &str) -> String {
        text.to_lowercase()
    }
}

// A row as the emitter writes it.
static FIELDS: Block = Block::new(&[
    optional("phone", Type::String).insensitive(&[Kind::Rust(Hook::linked("crate::hooks::fold", crate::hooks::fold))]),
]);

fn main() {}
