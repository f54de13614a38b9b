//! The functions that shipped overlays name with `{ rust = "crate::hooks::f" }`. Today's need none.
