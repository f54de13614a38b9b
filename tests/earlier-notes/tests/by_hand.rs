//! What such a provider gains with no change. The engine tests need its program too.

use std::process::Command;

#[test]
fn it_prints_its_release() {
    let output = Command::new(env!("CARGO_BIN_EXE_earlier-notes")).arg("--version").output();
    assert_eq!(output.unwrap().stdout, b"2.0.0\n");
}
