//! Under `run`, which deletes are skipped, which run, and which wait for the user.

use crate::files::{CREATES_FIRST, applied, file, mirror, on_disk, step};
use crate::project::under_both_engines;
use crate::support::Ran;

const APPLY: &str = "apply -auto-approve";

under_both_engines! {
    fn a_rename_keeps_the_object_whichever_step_comes_first(engine) {
        // The engine remembers that the old record creates first, and then deletes it last.
        let late_delete = file("a", "x", CREATES_FIRST) + "output \"o\" {\n value = local_file.a.id\n}\n";
        let late_create = file("b", "x", "depends_on = [terraform_data.step]") + &step("sleep 1");
        for (before, after) in [(late_delete, file("b", "x", "")), (file("a", "x", ""), late_create)] {
            let project = applied(engine, &before);
            project.write(&after).ruled(APPLY).succeeds().says("the delete of `local_file.a` will be skipped");
            assert_eq!(on_disk(&project), "x");
            project.is_settled();
        }
    }

    fn a_saved_plan_is_guarded_too_wherever_it_was_made(engine) {
        let project = applied(engine, &file("a", "x", CREATES_FIRST));
        let mut kept = Vec::new();
        for is_ruled in [true, false] {
            project.run("plan -replace=local_file.a -out=saved").succeeds();
            if is_ruled { project.ruled("apply saved").succeeds() } else { project.apply_saved() };
            kept.push(on_disk(&project));
        }
        assert_eq!(kept, ["x", ""]);
    }

    fn a_rename_to_another_alias_keeps_the_object(engine) {
        let alias = "provider \"local\" {\n alias = \"other\"\n}\n";
        let project = applied(engine, &(file("a", "x", "") + alias));
        let renamed = file("b", "x", "provider = local.other\n depends_on = [terraform_data.step]");
        project.write(&(renamed + alias + &step("exit 1"))).ruled(APPLY).fails().says("untracked-object");
        assert_eq!(on_disk(&project), "x");
    }

    fn removing_one_of_two_records_keeps_the_object(engine) {
        let project = applied(engine, &(file("a", "x", "") + &file("b", "x", "")));
        project.write(&file("b", "x", "")).ruled(APPLY).succeeds().says("skips a delete");
        assert_eq!(on_disk(&project), "x");
        project.is_settled();
    }

    fn what_is_meant_to_go_is_deleted(engine) {
        let all = ["a", "b", "c", "d"].map(|name| file(name, name, ""));
        let project = applied(engine, &all.concat());
        project.write(&(all[1..].concat() + &file("e", "e", ""))).ruled(APPLY).succeeds().omits("skip");
        assert_eq!(on_disk(&project), "b c d e");

        project.write(&(all[2..].concat() + &file("renamed", "b", "") + &file("e", "e", "")));
        project.ruled("apply -auto-approve -target=local_file.b").succeeds().omits("skip");
        assert_eq!(on_disk(&project), "c d e");

        project.write(&(all[2..].concat() + &file("e", "e", "")));
        project.ruled("apply -auto-approve -replace=local_file.c").succeeds().omits("skip");

        project.write(&file("renamed", "c", "")).ruled("destroy -auto-approve").succeeds().omits("skip");
        assert_eq!(on_disk(&project), "");
    }

    fn a_delete_in_doubt_waits_for_the_user(engine) {
        let project = applied(engine, &file("a", "x", ""));
        let name = "resource \"terraform_data\" \"name\" {\n input = \"y\"\n}\n";
        project.write(&(file("b", "${terraform_data.name.output}", "") + name));
        project.ruled(APPLY).fails().says("does not know its `filename`").says("--allow identity-unknown:local_file.a");
        assert_eq!((on_disk(&project), project.resources().len()), ("x".into(), 1));

        Ran::of(&mut project.ruled_command("--allow identity-unknown:local_file.other", APPLY)).fails();
        Ran::of(&mut project.ruled_command("--allow identity-unknown:local_file.a", APPLY)).succeeds().says("run unguarded");
        assert_eq!(on_disk(&project), "y");
    }

    fn only_a_strict_run_stops_at_a_delete_that_is_not_guarded(engine) {
        let project = applied(engine, &file("a", "x", ""));
        project.write_rules("local", "[resources.local_file]\nidentity = ['filename']\n").write(&file("b", "x", ""));
        Ran::of(&mut project.ruled_command("--strict", APPLY)).fails().says("rename-deletes-object");
        assert_eq!(project.resources()[0]["name"], "a");
        Ran::of(&mut project.ruled_command("--strict --allow rename-deletes-object:local_file.a", APPLY)).succeeds();
        project.write(&file("c", "x", "")).ruled(APPLY).succeeds();
        assert_eq!(project.resources()[0]["name"], "c");
    }

    fn the_delete_of_a_deposed_object_is_skipped(engine) {
        let failing = format!("{CREATES_FIRST}\n provisioner \"local-exec\" {{\n command = \"test ! -e broken\"\n}}");
        let project = applied(engine, &file("a", "x", failing));
        project.write_file("broken", "").run("apply -auto-approve -replace=local_file.a").fails();
        assert_eq!(project.resources()[0]["instances"].as_array().unwrap().len(), 2);

        std::fs::remove_file(project.path("broken")).unwrap();
        project.ruled(APPLY).succeeds().says("skips a delete");
        assert_eq!(on_disk(&project), "x");
        project.is_settled();
    }

    fn a_renamed_module_keeps_its_objects(engine) {
        let call = |name: &str| format!("module \"{name}\" {{\n source = \"./inner\"\n depends_on = [terraform_data.step]\n}}\n");
        let project = crate::files::project(engine, "");
        let providers = std::fs::read_to_string(project.path("providers.tf")).unwrap();
        project.write_file("inner/main.tf", &(providers + &file("a", "${count.index}", "count = 2")));
        project.write(&(call("old") + &step("true"))).switch_to(&mirror()).apply();

        project.write(&(call("new") + &step("exit 1"))).switch_to(&mirror());
        let failed = project.ruled("apply -auto-approve -replace=terraform_data.step").fails();
        failed.says("import 'module.new.local_file.a[0]'").says("import 'module.new.local_file.a[1]'");
        assert_eq!(on_disk(&project), "0 1");
    }
}
