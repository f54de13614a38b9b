//! The guide's transcript and code are this example's.

use std::path::Path;
use std::process::Command;

const GUIDE: &str = include_str!("../../../docs/providers.md");

#[test]
fn the_example_prints_what_the_guide_shows() {
    let output = Command::new(env!("CARGO_BIN_EXE_notes-provider")).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let generated = &printed[printed.find("todo-").unwrap()..][.."todo-1234567.txt".len()];
    let transcript = format!(
        "$ cargo run -q -p notes-provider\n{}```",
        printed.replace(generated, "todo-3fa85f6.txt")
    );
    assert!(GUIDE.contains(&transcript), "{transcript}");
}

#[test]
fn the_guide_quotes_the_example() {
    let quotes: Vec<_> = GUIDE.split("<!-- quoted from ").skip(1).collect();
    assert_eq!(quotes.len(), 8);
    for quote in quotes {
        let (file, rest) = quote.split_once(" -->").unwrap();
        let code = rest.split("```").nth(1).unwrap().split_once('\n').unwrap().1;
        let source =
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).unwrap();
        assert!(source.contains(code), "{file} lacks:\n{code}");
    }
}
