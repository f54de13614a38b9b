//! A network namespace in which there is nothing but loopback.

use crate::error::NoNamespace;

/// Moves this thread, and all that it starts later, off the network for good.
///
/// The first call needs a process with one thread. After it, any thread can have a network of its
/// own.
#[cfg(target_os = "linux")]
pub fn leave_network() -> Result<(), NoNamespace> {
    unshare_as(Inside::Oneself, nix::sched::CloneFlags::CLONE_NEWNET)?;
    switch_on_loopback().map_err(|error| NoNamespace::NoLoopback(error.desc()))
}

/// Who a user is in a user namespace.
#[cfg(target_os = "linux")]
#[derive(Clone, Copy)]
pub(super) enum Inside {
    Oneself,
    Root,
}

/// Makes new namespaces of these `kinds`. Anyone but root needs a user namespace for that.
#[cfg(target_os = "linux")]
pub(super) fn unshare_as(who: Inside, kinds: nix::sched::CloneFlags) -> Result<(), NoNamespace> {
    use nix::sched::{CloneFlags, unshare};
    use nix::unistd::{getegid, geteuid};

    if unshare(kinds).is_ok() {
        return Ok(());
    }
    let map = |id: u32| match who {
        Inside::Oneself => format!("{id} {id} 1"),
        Inside::Root => format!("0 {id} 1"),
    };
    let maps = [
        ("setgroups", "deny".to_owned()),
        ("uid_map", map(geteuid().as_raw())),
        ("gid_map", map(getegid().as_raw())),
    ];
    unshare(CloneFlags::CLONE_NEWUSER | kinds)
        .map_err(|error| NoNamespace::Refused(error.desc()))?;
    for (file, content) in maps {
        std::fs::write(format!("/proc/self/{file}"), content)
            .map_err(|error| NoNamespace::NoIds(file, error))?;
    }
    Ok(())
}

/// Only Linux has network namespaces.
#[cfg(not(target_os = "linux"))]
pub fn leave_network() -> Result<(), NoNamespace> {
    Err(NoNamespace::NotLinux)
}

/// What `ip link set lo up` sends: an `nlmsghdr` and an `ifinfomsg`, as rtnetlink(7) has them.
#[cfg(target_os = "linux")]
fn switch_on_loopback() -> nix::Result<()> {
    use std::os::fd::AsRawFd;

    use nix::errno::Errno;
    use nix::libc::{IFF_UP, NLM_F_ACK, NLM_F_REQUEST, RTM_NEWLINK};
    use nix::sys::socket::{
        AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket,
    };

    const LENGTH: u32 = 32;
    const LOOPBACK_INDEX: i32 = 1;
    let request = [
        &LENGTH.to_ne_bytes()[..],
        &RTM_NEWLINK.to_ne_bytes(),
        &((NLM_F_REQUEST | NLM_F_ACK) as u16).to_ne_bytes(),
        // The sequence number, the port, the family and the device's type.
        &[0; 12],
        &LOOPBACK_INDEX.to_ne_bytes(),
        // The new flags, and those that are to change.
        &IFF_UP.to_ne_bytes(),
        &IFF_UP.to_ne_bytes(),
    ];
    let kernel = socket(
        AddressFamily::Netlink,
        SockType::Raw,
        SockFlag::SOCK_CLOEXEC,
        SockProtocol::NetlinkRoute,
    )?;
    send(kernel.as_raw_fd(), &request.concat(), MsgFlags::empty())?;
    // A header, and then the error's number, negated.
    let mut answer = [0; 20];
    recv(kernel.as_raw_fd(), &mut answer, MsgFlags::empty())?;
    let [.., a, b, c, d] = answer;
    match i32::from_ne_bytes([a, b, c, d]) {
        0 => Ok(()),
        negated => Err(Errno::from_raw(-negated)),
    }
}
