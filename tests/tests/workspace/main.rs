//! The tests that cross crates, and need no engine.

mod founding;
mod generated;
mod shipped;
mod structure;
mod typed;
