//! The jail's files: a read-only likeness of the machine's.
//!
//! A read-only mount does not keep a program from connecting to a socket on it. An overlay does,
//! since its files are not the ones that were bound. So each folder is shown through one.

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rustix::fs::statvfs;
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_change,
    mount_remount, unmount,
};
use rustix::process::pivot_root;

const NOT_SHOWN: [&str; 3] = ["/dev", "/proc", "/sys"];
const DEVICES: [&str; 4] = ["/dev/null", "/dev/random", "/dev/urandom", "/dev/zero"];
const READ_ONLY: MountFlags = MountFlags::RDONLY.union(MountFlags::NOSUID).union(MountFlags::NODEV);

struct Likeness {
    root: PathBuf,
    mount_points: Vec<PathBuf>,
    overlay_options: CString,
}

/// Makes the likeness this process's root, with `scratch` as the only folder that can be written.
pub(super) fn change(scratch: &Path) -> io::Result<()> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    let mount_points = mount_points()?;
    let root = mount_empty(&scratch.join("root"))?;
    // An overlay that cannot be written needs two layers.
    let nothing = mount_empty(&scratch.join("nothing"))?;
    let overlay_options = CString::new([b"lowerdir=.:", nothing.as_os_str().as_bytes()].concat())?;
    let likeness = Likeness { root, mount_points, overlay_options };

    likeness.show_entries(Path::new("/"))?;
    fs::create_dir(likeness.place_of("/dev"))?;
    for device in DEVICES {
        fs::File::create(likeness.place_of(device))?;
        mount_bind(device, likeness.place_of(device))?;
    }
    fs::create_dir(likeness.place_of("/proc"))?;
    // A container may forbid it, and most programs do without.
    _ = mount("proc", likeness.place_of("/proc"), "proc", READ_ONLY | MountFlags::NOEXEC, None);
    fs::create_dir_all(likeness.place_of(scratch))?;
    mount_bind(scratch, likeness.place_of(scratch))?;

    env::set_current_dir(&likeness.root)?;
    pivot_root(".", ".")?;
    unmount(".", UnmountFlags::DETACH)?;
    Ok(mount_remount("/", MountFlags::BIND | READ_ONLY, "")?)
}

fn mount_empty(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir(folder)?;
    mount("tmpfs", folder, "tmpfs", MountFlags::empty(), None)?;
    Ok(folder.to_owned())
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mounts")?;
    let mut points = Vec::new();
    for line in String::from_utf8_lossy(&table).lines() {
        let mut point = line.split(' ').nth(1).unwrap_or_default().to_owned();
        for (escape, character) in
            [(r"\040", " "), (r"\011", "\t"), (r"\012", "\n"), (r"\134", "\\")]
        {
            point = point.replace(escape, character);
        }
        points.push(point.into());
    }
    Ok(points)
}

impl Likeness {
    fn place_of(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = path.as_ref();
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Sockets, pipes and devices are left out, and so is what this user cannot read.
    fn show_entries(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            let Ok(kind) = fs::symlink_metadata(&path).map(|file| file.file_type()) else {
                continue;
            };
            if NOT_SHOWN.iter().any(|hidden| path == Path::new(hidden)) {
                continue;
            } else if kind.is_dir() {
                self.show_folder(&path)?;
            } else if kind.is_file() {
                self.show_file(&path)?;
            } else if let Ok(target) = fs::read_link(&path) {
                symlink(target, self.place_of(&path))?;
            }
        }
        Ok(())
    }

    fn show_folder(&self, folder: &Path) -> io::Result<()> {
        let place = self.place_of(folder);
        fs::create_dir(&place)?;
        // An overlay would not show what is mounted inside.
        if self.mount_points.iter().any(|point| point != folder && point.starts_with(folder)) {
            return self.show_entries(folder);
        }
        // From inside the folder, its name needs no escapes. One that cannot be shown stays empty.
        if env::set_current_dir(folder).is_ok() {
            _ = mount("overlay", &place, "overlay", READ_ONLY, &*self.overlay_options);
        }
        Ok(())
    }

    fn show_file(&self, file: &Path) -> io::Result<()> {
        let place = self.place_of(file);
        fs::File::create(&place)?;
        if mount_bind(file, &place).is_err() {
            return Ok(());
        }
        // In a user namespace, a mount cannot lose the flags that it came with.
        let given = MountFlags::from_bits_retain(statvfs(&place)?.f_flag.bits() as u32);
        Ok(mount_remount(&place, MountFlags::BIND | READ_ONLY | given & MountFlags::NOEXEC, "")?)
    }
}
