//! A `PULUMI_HOME` for one run. It links to all that the user's has, but each plugin's program is a
//! launcher.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs, io};

use schema_plugin::pulumi::home::{self, BRIDGED_PROVIDERS, Installed, PLUGINS, entries};

use super::launcher::{SOCKET_LINK, upstream_link};
use crate::cache::Cache;
use crate::messages::{Failure, cannot, refused, say};
use crate::overlays::Overlays;

/// A plugin that the engine downloaded would run with no launcher.
const NO_DOWNLOADS: &str = "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION";
/// Says that the switch above is a run's doing, and not the user's.
const OUR_SWITCH: &str = "SCHEMA_PROXY_HOLDS_DOWNLOADS";
/// In a run's home, it links to the user's.
const REAL_HOME_LINK: &str = ".schema-proxy-home";
/// The engine's copies of schemas, which must not be shared with plain runs.
const SCHEMAS: &str = "schemas";
/// The engine may make these, and they belong in the user's home.
const LASTING_FOLDERS: &[&str] = &[BRIDGED_PROVIDERS, "logs", "policies", "workspaces"];
const LASTING_FILES: &[&str] = &[".cachedVersionInfo", "config.json", "credentials.json"];
/// The hosts of a program's own dynamic resources, which come with the engine.
const BUNDLED: &[&str] = &["pulumi-nodejs", "pulumi-python"];

/// The user's own environment, less what an outer run has added to it.
pub(super) struct Surroundings {
    pub(super) home: PathBuf,
    pub(super) path: OsString,
    pub(super) allows_downloads: bool,
}

impl Surroundings {
    pub(super) fn find() -> Result<Surroundings, Failure> {
        let home = home::of_user().ok_or_else(|| refused("neither PULUMI_HOME nor HOME is set"))?;
        let path = env::var_os("PATH").unwrap_or_default();
        let folders =
            env::split_paths(&path).filter(|folder| !folder.join(SOCKET_LINK).is_symlink());
        Ok(Surroundings {
            home: home.join(REAL_HOME_LINK).read_link().unwrap_or(home),
            path: env::join_paths(folders).map_err(cannot("read PATH"))?,
            allows_downloads: env::var_os(OUR_SWITCH).is_some()
                || !home::is_switched_on(NO_DOWNLOADS),
        })
    }

    /// A command that runs as it would without the proxy.
    pub(super) fn command(&self, program: &OsStr) -> Command {
        let mut command = Command::new(program);
        command.env(home::VARIABLE, &self.home).env("PATH", &self.path);
        if self.allows_downloads {
            command.env_remove(NO_DOWNLOADS).env_remove(OUR_SWITCH);
        }
        command
    }
}

pub(super) struct Home {
    private_folder: PathBuf,
}

impl Home {
    pub(super) fn build(
        private_folder: &Path,
        user: &Surroundings,
        overlays: &Overlays,
        cache: &Cache,
    ) -> io::Result<Home> {
        let home = Home { private_folder: private_folder.to_owned() };
        fs::create_dir_all(home.path().join(PLUGINS))?;
        symlink(&user.home, home.path().join(REAL_HOME_LINK))?;
        // A home that cannot be written to still serves.
        LASTING_FOLDERS.iter().for_each(|name| _ = fs::create_dir_all(user.home.join(name)));
        let mut shared = entries(&user.home);
        shared.retain(|entry| {
            ![PLUGINS, SCHEMAS].iter().chain(LASTING_FILES).any(|name| entry.ends_with(name))
        });
        shared.extend(LASTING_FILES.iter().map(|name| user.home.join(name)));
        shared.iter().try_for_each(|entry| link_into(&home.path(), entry))?;

        let mut plugins = home::plugin_folders(&user.home);
        plugins.iter().try_for_each(|folder| home.add_plugin(folder, overlays))?;
        plugins.extend(home.add_ambient_plugins(user)?);
        if let Some(schemas) = cache.schemas(&overlays.naming_digest()) {
            renew_schemas(&schemas, &plugins);
            symlink(schemas, home.path().join(SCHEMAS))?;
        }
        Ok(home)
    }

    fn path(&self) -> PathBuf {
        self.private_folder.join("home")
    }

    /// The folder that comes first on the `PATH`.
    pub(super) fn programs(&self) -> PathBuf {
        self.private_folder.join("bin")
    }

    pub(super) fn socket(&self) -> PathBuf {
        self.private_folder.join("launchers")
    }

    /// The engine takes no link for a plugin's folder.
    fn add_plugin(&self, folder: &Path, overlays: &Overlays) -> io::Result<()> {
        let own = self.path().join(PLUGINS).join(folder.file_name().unwrap_or_default());
        fs::create_dir(&own)?;
        let plugin = Installed::at(folder);
        let program =
            plugin.as_ref().map(|plugin| &plugin.program).filter(|program| program.is_file());
        entries(folder)
            .iter()
            .filter(|entry| Some(*entry) != program)
            .try_for_each(|entry| link_into(&own, entry))?;
        match (program, &plugin) {
            (Some(program), _) => {
                symlink(self.socket(), own.join(SOCKET_LINK))?;
                add_launcher(&own, program)?;
            }
            (None, Some(Installed { name, version, .. })) if overlays.knows(name) => {
                say(
                    "warning",
                    &format!(
                        "the plugin `{name}` {version} has no program of its own, so no rule applies to it"
                    ),
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// Gives their programs.
    fn add_ambient_plugins(&self, user: &Surroundings) -> io::Result<Vec<PathBuf>> {
        fs::create_dir(self.programs())?;
        symlink(self.socket(), self.programs().join(SOCKET_LINK))?;
        let mut found: Vec<PathBuf> = Vec::new();
        for program in home::ambient_folders(&user.path).iter().flat_map(|folder| entries(folder)) {
            let is_plugin =
                home::plugin_name(&program).is_some_and(|name| !BUNDLED.contains(&name));
            if is_plugin
                && home::is_executable(&program)
                && found.iter().all(|other| other.file_name() != program.file_name())
            {
                add_launcher(&self.programs(), &program)?;
                found.push(program);
            }
        }
        Ok(found)
    }

    /// Puts a launcher in front of each language's host, where the `engine` would find that. The
    /// engine warns of one on the `PATH`, so this is done only for a run that has moves.
    pub(super) fn add_language_hosts(&self, engine: &OsStr, user: &Surroundings) -> io::Result<()> {
        let mut folders = home::ambient_folders(&user.path);
        let on_path = env::split_paths(&user.path).map(|folder| folder.join(engine));
        let mut candidates = on_path.chain([PathBuf::from(engine)]);
        let real_engine = candidates.find(|each| home::is_executable(each)).map(fs::canonicalize);
        folders.extend(real_engine.transpose()?.and_then(|path| Some(path.parent()?.to_owned())));
        // Of several versions in the home, the engine takes the last.
        folders.extend(home::plugin_folders(&user.home).into_iter().rev());
        for program in folders.iter().flat_map(|folder| entries(folder)) {
            let launcher = self.programs().join(program.file_name().unwrap_or_default());
            if home::is_language_host(&program)
                && home::is_executable(&program)
                && !launcher.exists()
            {
                add_launcher(&self.programs(), &program)?;
            }
        }
        Ok(())
    }

    pub(super) fn command(&self, program: &OsStr, user: &Surroundings) -> io::Result<Command> {
        let path =
            env::join_paths([self.programs()].into_iter().chain(env::split_paths(&user.path)));
        let mut command = Command::new(program);
        command
            .env(home::VARIABLE, self.path())
            .env("PATH", path.map_err(io::Error::other)?)
            .env(NO_DOWNLOADS, "true");
        if user.allows_downloads {
            command.env(OUR_SWITCH, "1");
        }
        Ok(command)
    }

    /// Moves to the user's home what the run has left in this one.
    pub(super) fn hand_back(&self, user: &Surroundings) {
        let mut new = entries(&self.path());
        new.retain(|entry| {
            !entry.is_symlink() && !entry.ends_with(PLUGINS) && !entry.ends_with(SCHEMAS)
        });
        for folder in home::plugin_folders(&self.path()) {
            if entries(&folder).iter().any(|entry| !entry.is_symlink())
                && !folder.join(SOCKET_LINK).is_symlink()
            {
                if let Some(Installed { name, version, program }) = Installed::at(&folder)
                    && program.is_file()
                {
                    say(
                        "warning",
                        &format!(
                            "the plugin `{name}` {version} was installed past `run`, so no rule applied to it this time"
                        ),
                    );
                }
                new.push(folder);
            }
        }
        for entry in new {
            let target = user.home.join(entry.strip_prefix(self.path()).unwrap_or(&entry));
            if !target.exists()
                && target.parent().is_some_and(|parent| fs::create_dir_all(parent).is_ok())
            {
                // The two may be on different disks.
                _ = Command::new("mv").arg(&entry).arg(&target).status();
            }
        }
    }
}

fn link_into(folder: &Path, entry: &Path) -> io::Result<()> {
    symlink(entry, folder.join(entry.file_name().unwrap_or_default()))
}

fn add_launcher(folder: &Path, program: &Path) -> io::Result<()> {
    let launcher = folder.join(program.file_name().unwrap_or_default());
    symlink(program, upstream_link(&launcher))?;
    symlink(env::current_exe()?, launcher)
}

/// The engine drops a copy that is older than its plugin's folder, and a launcher's is always new.
/// So that is judged here, by the real `plugins`, and what is still good is dated now.
fn renew_schemas(folder: &Path, plugins: &[PathBuf]) {
    for copy in entries(folder) {
        let name = copy.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let program_of = |plugin: &PathBuf| {
            Installed::at(plugin).map_or(plugin.clone(), |installed| installed.program)
        };
        let programs = plugins
            .iter()
            .map(program_of)
            .filter(|program| home::plugin_name(program).is_some_and(|own| name.starts_with(own)));
        let changed = programs
            .filter_map(|program| program.metadata().ok())
            .map(|file| (file.ctime(), file.ctime_nsec()))
            .max();
        let is_good = copy.metadata().is_ok_and(|file| {
            changed.is_some_and(|changed| changed < (file.mtime(), file.mtime_nsec()))
        });
        _ = if is_good {
            fs::File::open(&copy).and_then(|file| file.set_modified(SystemTime::now()))
        } else {
            fs::remove_file(&copy)
        };
    }
}
