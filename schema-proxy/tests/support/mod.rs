//! What the tests with an engine and those without one share.
#![allow(dead_code, reason = "each test program uses a part")]

pub(crate) mod fake;
pub(crate) mod toy;
pub(crate) mod wire;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// The program that Cargo has built beside this test's own.
pub(crate) fn proxy_program() -> &'static str {
    static PATH: LazyLock<PathBuf> = LazyLock::new(|| {
        std::env::current_exe().unwrap().parent().unwrap().with_file_name("schema-proxy")
    });
    PATH.to_str().unwrap()
}
/// Only turns a hang into a failure.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) fn example(name: &str) -> PathBuf {
    let path = Path::new(proxy_program()).with_file_name("examples").join(name);
    assert!(path.exists(), "first run `cargo build -p schema-proxy --examples`");
    path
}

#[track_caller]
pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) fn own_platform() -> String {
    let processor = std::env::consts::ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64");
    format!("{}_{processor}", std::env::consts::OS.replace("macos", "darwin"))
}

/// An ended process counts as gone, even if nobody has reaped it.
pub(crate) fn is_running(pid: u32) -> bool {
    let state = Ran::of(Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()])).text;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

pub(crate) fn children_of(parent: u32) -> Vec<u32> {
    let listing = Ran::of(Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="])).text;
    let pairs = listing.lines().filter_map(|line| line.trim().split_once(' '));
    pairs
        .filter(|(_, of)| of.trim() == parent.to_string())
        .map(|(pid, _)| pid.parse().unwrap())
        .collect()
}

pub(crate) fn send(pid: u32, signal: rustix::process::Signal) {
    rustix::process::kill_process(
        rustix::process::Pid::from_raw(pid.try_into().unwrap()).unwrap(),
        signal,
    )
    .unwrap();
}

pub(crate) fn descendants(pid: u32) -> Vec<u32> {
    children_of(pid)
        .into_iter()
        .flat_map(|child| [vec![child], descendants(child)].concat())
        .collect()
}

pub(crate) fn to_group(leader: &std::process::Child, signal: rustix::process::Signal) {
    rustix::process::kill_process_group(rustix::process::Pid::from_child(leader), signal).unwrap();
}

pub(crate) fn wrap(source: &Path, target: &Path, proxy: Option<(&str, &Path)>) -> Ran {
    let mut command = Command::new(proxy_program());
    command.arg("wrap").arg("--mirror").arg(source).arg("--into").arg(target);
    Ran::of(
        command.args(proxy.map(|(name, program)| format!("--proxy={name}={}", program.display()))),
    )
}

/// A finished program, with both of its outputs.
pub(crate) struct Ran {
    pub(crate) code: Option<i32>,
    pub(crate) text: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        Ran {
            code: output.status.code(),
            text: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
        }
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Ran {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn succeeds(self) -> Ran {
        assert_eq!(self.code, Some(0), "{}", self.text);
        self
    }

    #[track_caller]
    pub(crate) fn fails(self) -> Ran {
        assert_eq!(self.code, Some(1), "{}", self.text);
        self
    }

    /// Wherever the lines break.
    fn has(&self, words: &str) -> bool {
        self.text.split_whitespace().collect::<Vec<_>>().join(" ").contains(words)
    }

    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Ran {
        assert!(self.has(words), "`{words}` is not in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub(crate) fn omits(self, words: &str) -> Ran {
        assert!(!self.has(words), "`{words}` is in:\n{}", self.text);
        self
    }
}
