//! Holds one overlay's autonames and kinds against the real provider, by other questions than the
//! probe has asked. `scripts/check-rules` runs it.
//!
//! `check_rules FOLDER PROGRAM`

#[cfg(unix)]
mod names;
#[cfg(unix)]
mod spellings;

#[cfg(not(unix))]
fn main() {}

#[cfg(unix)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::path::PathBuf;

    use schema_overlay::diagnostic::Diagnostics;
    use schema_overlay::disk::{load, read_overlay};
    use schema_overlay::folder::PROVIDER_FILE;
    use schema_overlay::probed::setup::Setup;
    use schema_probe::{Network, Prober, leave_network};

    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [folder, program] = &arguments[..] else { return Err("give FOLDER and PROGRAM".into()) };
    leave_network()?;

    let sink = &mut Diagnostics::default();
    let project = load(folder, sink);
    let providers = project.check(sink).ok_or("the overlay has errors, which `check` shows")?;
    let tables = providers.first().ok_or("the folder has no provider")?.table;
    let header = read_overlay(&folder.join(PROVIDER_FILE)).map_err(|error| error.render(false))?;
    let setup = Setup::read(&header, sink);
    let mut prober = Prober::start(program, &setup, Network::Own)?;
    prober.take_settings()?;

    let are_names_valid = names::check(&prober, tables)?;
    let do_spellings_agree = spellings::check(&prober, tables)?;
    if are_names_valid && do_spellings_agree { Ok(()) } else { Err("some rules fail".into()) }
}
