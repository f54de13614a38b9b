//! The program, where no engine has started it.

use std::process::{Command, Output};

fn run(argument: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_postgres-provider")).arg(argument).output().unwrap()
}

#[test]
fn it_prints_its_release() {
    for flag in ["--version", "-version"] {
        let output = run(flag);
        assert!(output.status.success() && output.stdout == b"1.0.0\n", "{output:?}");
    }
}

#[test]
fn it_says_what_it_is() {
    let output = run("--help");
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("takes `--version` or `-debug`"));
}
