//! Prints each figure beside its target. A time is the least of several runs, taken in turns with
//! its baseline.

mod audits;
mod diffs;
mod editor;
mod measure;
mod rustc;
mod scaling;
mod stacks;
mod whole;

use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What `scripts/bench` has prepared.
struct Setup {
    compiler: PathBuf,
    /// What OpenTofu prints for the largest provider.
    schema: PathBuf,
    scratch: PathBuf,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--measure", program, ref rest @ ..] => measure::report(program, rest),
        ["--baseline", schema] => whole::baseline(Path::new(schema)),
        ["--shuffled-set", count] => diffs::shuffled_set_alone(count.parse()?),
        ["--partial-set", count] => diffs::partial_set_alone(count.parse()?),
        [compiler, schema, ref groups @ ..] => {
            let scratch = tempfile::tempdir()?;
            let setup = Setup {
                compiler: compiler.into(),
                schema: schema.into(),
                scratch: scratch.path().into(),
            };
            let all: [(_, fn(&Setup) -> _); 6] = [
                ("whole", whole::run),
                ("editor", editor::run),
                ("diffs", diffs::run),
                ("scaling", scaling::run),
                ("stacks", stacks::run),
                ("rustc", rustc::run),
            ];
            println!("| Work | Measured | Target |\n|---|---|---|");
            all.iter()
                .filter(|(name, _)| groups.is_empty() || groups.contains(name))
                .try_for_each(|(_, run)| run(&setup))
        }
        _ => Err("run scripts/bench".into()),
    }
}

fn row(work: &str, measured: String, target: &str) {
    println!("| {work} | {measured} | {target} |");
}

fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(std::fs::write(path, content)?)
}
