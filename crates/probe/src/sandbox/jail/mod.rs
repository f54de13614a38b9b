//! Where an apply runs: every file can be read, only a scratch folder can be written, and no Unix
//! socket outside that folder answers.
//!
//! Setting that up takes two starts of this same program, since safe code cannot fork. The first
//! makes the namespaces. The second is the first process in them, and becomes the provider.

#[cfg(target_os = "linux")]
mod root;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};

const ENTER: &str = "--enter-jail";
const SETTLE: &str = "--settle-in-jail";
const OWN_PROGRAM: &str = "/proc/self/exe";
/// How the line on standard error begins, where there is no jail.
pub(crate) const FAILURE: &str = "it cannot be confined: ";

/// Runs `program` confined to `scratch`. When the command is killed, so is all that it has started.
pub(super) fn command(program: &Path, scratch: &Path) -> Command {
    let mut command = Command::new(OWN_PROGRAM);
    command.arg(ENTER).arg(scratch).arg(program);
    command
}

/// Does a step of confining a provider, if this process was started for one. `main` calls it first.
pub fn confine_if_asked() -> Option<ExitCode> {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let outcome = match &arguments[..] {
        [step, scratch, program] if step == ENTER => enter(scratch.as_ref(), program.as_ref()),
        [step, scratch, program] if step == SETTLE => settle(scratch.as_ref(), program.as_ref()),
        _ => return None,
    };
    if let Err(cause) = outcome {
        eprintln!("{FAILURE}{cause}");
    }
    Some(ExitCode::FAILURE)
}

#[cfg(target_os = "linux")]
fn enter(scratch: &Path, program: &Path) -> io::Result<()> {
    use nix::sched::CloneFlags;

    use super::namespace::{Inside, unshare_as};

    // Without it, a provider that works could not be told from one that sleeps.
    std::fs::metadata("/proc/thread-self/children")
        .map_err(|_| io::Error::other("the kernel does not list a process's children"))?;
    let kinds = CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWPID | CloneFlags::CLONE_NEWIPC;
    // Only root keeps its capabilities when it starts a program.
    unshare_as(Inside::Root, kinds).map_err(io::Error::other)?;
    Command::new(OWN_PROGRAM).arg(SETTLE).arg(scratch).arg(program).status().map(drop)
}

#[cfg(target_os = "linux")]
fn settle(scratch: &Path, program: &Path) -> io::Result<()> {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, getpid, set_parent_process_death_signal};

    // Anywhere else it would change the mounts of the machine.
    if !getpid().is_init() {
        return Err(io::Error::other("this step is for `probe` alone"));
    }
    set_parent_process_death_signal(Some(Signal::KILL))?;
    let home = std::env::current_dir()?;
    root::change(&scratch.canonicalize()?)?;
    give_up_capabilities()?;
    Err(Command::new(program).current_dir(home).exec())
}

/// With any left, a provider that runs as root could mount the files again for writing.
#[cfg(target_os = "linux")]
fn give_up_capabilities() -> io::Result<()> {
    use rustix::io::Errno;
    use rustix::thread::{self, CapabilitySet, CapabilitySets};

    for bit in 0..u64::BITS {
        let capability = CapabilitySet::from_bits_retain(1 << bit);
        match thread::remove_capability_from_bounding_set(capability) {
            Err(Errno::INVAL) => break,
            outcome => outcome?,
        }
    }
    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    thread::set_capabilities(None, sets)?;
    Ok(thread::set_no_new_privs(true)?)
}

#[cfg(not(target_os = "linux"))]
fn enter(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(target_os = "linux"))]
use enter as settle;
