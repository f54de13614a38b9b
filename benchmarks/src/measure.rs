//! The time and memory of a process, and the time of a function.

use std::ffi::OsStr;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};

use crate::Result;

const ROUNDS: usize = 7;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    pub(crate) mebibytes: f64,
}

impl Cost {
    /// A wrong result has no cost worth printing.
    pub(crate) fn since(start: Instant, is_right: bool) -> Result<Cost> {
        let seconds = start.elapsed().as_secs_f64();
        if is_right {
            Ok(Cost { seconds, mebibytes: 0.0 })
        } else {
            Err("a benchmark's result is wrong".into())
        }
    }
}

/// Runs in a process of its own, since the system keeps one peak for all of a process's children.
pub(crate) fn report(program: &str, arguments: &[&str]) -> Result<()> {
    let start = Instant::now();
    let status = Command::new(program).args(arguments).stdout(Stdio::null()).status()?;
    let seconds = start.elapsed().as_secs_f64();
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    println!(
        "{seconds} {}",
        getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 * unit / f64::from(1 << 20)
    );
    if status.success() { Ok(()) } else { Err(format!("{program} failed").into()) }
}

pub(crate) fn process(words: &[&dyn AsRef<OsStr>]) -> Result<Cost> {
    let output = Command::new(std::env::current_exe()?).arg("--measure").args(words).output()?;
    let printed = String::from_utf8(output.stdout)?;
    let (seconds, mebibytes) =
        printed
            .trim()
            .split_once(' ')
            .filter(|_| output.status.success())
            .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    Ok(Cost { seconds: seconds.parse()?, mebibytes: mebibytes.parse()? })
}

/// The quickest run of each.
pub(crate) fn in_turns<const N: usize>(works: [&dyn Fn() -> Result<Cost>; N]) -> Result<[Cost; N]> {
    let mut best = [Cost { seconds: f64::INFINITY, mebibytes: 0.0 }; N];
    for _ in 0..ROUNDS {
        for (best, work) in best.iter_mut().zip(works) {
            let cost = work()?;
            *best = if cost.seconds < best.seconds { cost } else { *best };
        }
    }
    Ok(best)
}

/// The mean of `calls` calls, each of which must say that its result is right.
pub(crate) fn function(calls: u32, work: impl Fn() -> bool) -> Result<Cost> {
    let start = Instant::now();
    let is_right = (0..calls).all(|_| std::hint::black_box(work()));
    Cost::since(start, is_right).map(|all| Cost { seconds: all.seconds / f64::from(calls), ..all })
}
