//! However a run ends, its state is whole, and it leaves no process and no plan behind.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, getpgid};

use crate::files::{file, project, step};
use crate::project::{Project, under_both_engines};
use crate::support::{Ran, descendants, eventually, is_running, send, to_group};

/// An apply that has created one file, and then waits.
fn waiting(project: &Project) -> Child {
    let waits = step("touch ${local_file.a.filename}.mark; exec sleep 600");
    let mut command =
        project.write(&(file("a", "x", "") + &waits)).ruled_command("", "apply -auto-approve");
    let child =
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the apply waits", || project.path("out/x.mark").exists());
    child
}

/// Gives what it printed.
fn ends_cleanly(project: &Project, child: Child, end: impl FnOnce(&Child)) -> Ran {
    let started = descendants(child.id());
    assert!(!started.is_empty() && !project.leftovers().is_empty());
    end(&child);
    let ran = Ran::from(child.wait_with_output().unwrap());
    eventually("every process has ended", || !started.iter().any(|pid| is_running(*pid)));
    eventually("the plan is gone", || project.leftovers().is_empty());
    ran
}

under_both_engines! {
    fn an_interrupt_reaches_the_engine_once(engine) {
        let ways: [fn(&Child); 4] = [
            |child| to_group(child, Signal::INT),
            |child| send(child.id(), Signal::INT),
            |child| send(child.id(), Signal::TERM),
            |child| to_group(child, Signal::TERM),
        ];
        for interrupt in ways {
            let project = project(engine, "");
            ends_cleanly(&project, waiting(&project), interrupt).fails().says("Interrupt received").omits("Two interrupts");
            assert_eq!(project.stored("local_file", "filename"), "out/x");
        }
    }

    fn a_provider_outlives_a_termination_of_the_group(engine) {
        let project = project(engine, "");
        let child = waiting(&project);
        let is_provider = |pid: &u32| std::fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|path| path.to_string_lossy().contains("terraform-provider-"));
        let groups: Vec<_> = descendants(child.id()).into_iter().filter(is_provider).map(|pid| getpgid(Pid::from_raw(pid as i32)).unwrap()).collect();
        assert!(!groups.is_empty() && !groups.contains(&Pid::from_child(&child)));
        ends_cleanly(&project, child, |child| to_group(child, Signal::TERM));
    }

    fn a_hangup_reaches_the_engine(engine) {
        let project = project(engine, "");
        let child = waiting(&project);
        let is_engine = |pid: &u32| std::fs::read_link(format!("/proc/{pid}/exe")).is_ok_and(|path| path == engine.program());
        let running = descendants(child.id()).into_iter().find(is_engine).unwrap();
        // The engine dies of it, and leaves its provisioner behind.
        ends_cleanly(&project, child, |child| {
            send(child.id(), Signal::HUP);
            eventually("the engine has ended", || !is_running(running));
            to_group(child, Signal::KILL);
        });
    }

    fn a_killed_job_leaves_nothing(engine) {
        let project = project(engine, "");
        assert_eq!(ends_cleanly(&project, waiting(&project), |child| to_group(child, Signal::KILL)).code, None);
    }

    fn an_interrupt_at_the_question_changes_nothing(engine) {
        let project = project(engine, &file("a", "x", ""));
        let log = std::fs::File::create(project.path("log")).unwrap();
        let mut command = project.ruled_command("", "apply");
        let mut child = command.process_group(0).stdin(Stdio::piped()).stdout(log).spawn().unwrap();
        let _input = child.stdin.take();
        eventually("it asks", || std::fs::read_to_string(project.path("log")).unwrap().contains("Enter a value"));
        ends_cleanly(&project, child, |child| to_group(child, Signal::INT)).fails();
        assert!(!project.path("out").exists());
    }
}
