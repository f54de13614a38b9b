//! The compiler as a build script calls it.

use std::fmt;
use std::path::{Path, PathBuf};

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};

use crate::output::Job;

/// Compiles overlays into `$OUT_DIR/tables`, from a build script.
///
/// ```no_run
/// schema_compiler::Build::new("overlays").run();
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is built until `run` is called"]
pub struct Build {
    overlays: PathBuf,
    out_dir: Option<PathBuf>,
    deny_warnings: bool,
}

/// Every diagnostic of a build that failed, as the command line prints them.
pub struct Error {
    rendered: String,
}

impl Build {
    /// A build of `overlays`, which is one provider's folder or a folder of them.
    pub fn new(overlays: impl Into<PathBuf>) -> Self {
        Build { overlays: overlays.into(), out_dir: None, deny_warnings: false }
    }

    /// Writes the tables to this folder instead. Generated files there that the overlays do not
    /// give are removed.
    pub fn out_dir(self, folder: impl Into<PathBuf>) -> Self {
        Build { out_dir: Some(folder.into()), ..self }
    }

    /// Whether a warning fails the build too.
    pub fn deny_warnings(self, deny_warnings: bool) -> Self {
        Build { deny_warnings, ..self }
    }

    /// As [`Build::try_run`], but a failure prints the diagnostics and ends the build script.
    pub fn run(self) {
        if let Err(error) = self.try_run() {
            eprintln!("{error}");
            std::process::exit(1);
        }
    }

    /// Writes the tables, and tells cargo of the warnings and of every file and folder that they
    /// depend on.
    pub fn try_run(self) -> Result<(), Error> {
        let mut sink = Diagnostics::default();
        let project = schema_overlay::disk::load(&self.overlays, &mut sink);
        // A line break in a path would start a directive of its own. Cargo watches all that is
        // below a folder.
        for input in project
            .inputs
            .iter()
            .filter_map(|path| path.to_str())
            .filter(|path| !path.contains(['\n', '\r']))
        {
            println!("cargo::rerun-if-changed={input}");
        }
        sink.extend(project.lack_of_tables());
        let is_denied = |sink: &Diagnostics| self.deny_warnings && sink.warning_count() > 0;
        let out = self
            .out_dir
            .clone()
            .or_else(|| Some(Path::new(&std::env::var_os("OUT_DIR")?).join("tables")));
        let unset = || {
            Diagnostic::error(Code::Usage, "`OUT_DIR` is not set")
                .help("call this from a build script, or give `out_dir`")
        };
        if let Some((providers, out)) = project
            .check(&mut sink)
            .zip(sink.keep(out.ok_or_else(unset)))
            .filter(|_| !is_denied(&sink))
        {
            Job { providers: &providers, out: &out, is_partial: false }.write(&mut sink);
        }

        let rendered = sink.render();
        if sink.error_count() > 0 || is_denied(&sink) {
            return Err(Error { rendered });
        }
        rendered.lines().for_each(|line| {
            println!("cargo::warning={}", line.strip_prefix("warning").unwrap_or(line))
        });
        Ok(())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

// A `main` that returns the error prints this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the overlays do not compile\n\n{self}")
    }
}

impl std::error::Error for Error {}

/// Calls `inspect` with the tables that `plan` builds in memory for `overlays`.
pub fn with_tables<T>(
    overlays: &Path,
    inspect: impl FnOnce(&[&schema_runtime::Provider<'_>]) -> T,
) -> Result<T, Error> {
    let mut sink = Diagnostics::default();
    let project = schema_overlay::disk::load(overlays, &mut sink);
    let providers = project.check(&mut sink).ok_or_else(|| Error { rendered: sink.render() })?;
    Ok(inspect(&providers.iter().map(|resolved| resolved.table).collect::<Vec<_>>()))
}
