//! For a program on the Automation API: a `pulumi` at the front of the `PATH`, which makes each of
//! its commands a `run`. So a plugin that the program installs has a launcher by its next command,
//! and a home of its own choice works.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{PathBuf, absolute};
use std::{env, fs, io};

use schema_plugin::pulumi::home::is_executable;

use super::home::{Home, Surroundings};
use crate::run::options::Options;

fn mark_of_use(home: &Home) -> PathBuf {
    home.programs().join(".used")
}

/// With no `pulumi` on the `PATH`, the program brings its own, and the home alone has to do.
pub(super) fn add(home: &Home, user: &Surroundings, options: &Options) -> io::Result<()> {
    let mut candidates = env::split_paths(&user.path).map(|folder| folder.join("pulumi"));
    let Some(engine) = candidates.find(|program| is_executable(program)) else { return Ok(()) };
    let mut words: Vec<OsString> = vec![env::current_exe()?.into(), "run".into()];
    for root in &options.overlays {
        words.extend(["--overlays".into(), absolute(root)?.into()]);
    }
    words.extend(options.allow.iter().map(|allow| format!("--allow={allow}").into()));
    words.extend(options.strict.then(|| "--strict".into()));
    words.extend(["--".into(), absolute(engine)?.into()]);

    let quoted = |words: &[OsString]| {
        shlex::bytes::try_join(words.iter().map(|word| word.as_bytes())).map_err(io::Error::other)
    };
    let mark = quoted(&[mark_of_use(home).into()])?;
    let command = quoted(&words)?;
    let path = home.programs().join("pulumi");
    fs::write(&path, [b"#!/bin/sh\n: >", &mark[..], b"\nexec ", &command, b" \"$@\"\n"].concat())?;
    fs::set_permissions(path, fs::Permissions::from_mode(0o700))
}

pub(super) fn was_used(home: &Home) -> bool {
    mark_of_use(home).exists()
}
