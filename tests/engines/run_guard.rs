//! Under `run`, which of the deletes that no move takes away are skipped, which run, and which wait
//! for the user.

use crate::files::{CREATES_FIRST, UNGUARDED, applied, file, on_disk, step};
use crate::project::{Mirror, Project, under_both_engines};
use crate::support::Ran;

const APPLY: &str = "apply -auto-approve";

under_both_engines! {
    fn a_shifted_count_keeps_its_objects_if_they_are_guarded_and_else_stops(engine) {
        let list = |names: &str| file("a", &format!("${{{names}[count.index]}}"), format!("count = length({names})"));
        let project = applied(engine, &list(r#"["x", "y", "z"]"#));
        project.write(&list(r#"["y", "z"]"#));
        project.ruled("plan -out=saved").succeeds().says("apply this one through `schema-proxy run`");
        project.write_rules("local", UNGUARDED).ruled(APPLY).fails().says("state mv");
        assert_eq!(on_disk(&project), "x y z");
        project.write_rules("local", crate::files::RULES).ruled(APPLY).succeeds().says("skips a delete");
        assert_eq!(on_disk(&project), "y z");
    }

    fn a_target_does_not_hide_the_record_that_has_the_object(engine) {
        let project = applied(engine, &file("a", "x", ""));
        project.write(&file("b", "x", "")).ruled("apply -auto-approve -target=local_file.a").fails().says("would hit `local_file.b`");
        project.write(&(file("a", "x", "") + &file("b", "x", ""))).apply();
        project.ruled("destroy -auto-approve -target=local_file.a").succeeds().says("skips a delete");
        assert_eq!(on_disk(&project), "x");
        project.write(&file("b", "x", "")).ruled("destroy -auto-approve -target=local_file.b").succeeds().omits("skip");
        assert_eq!(on_disk(&project), "");
    }

    fn a_skip_that_is_not_clean_is_a_stop(engine) {
        let purge = "provisioner \"local-exec\" {\n when = destroy\n command = \"touch ran\"\n}";
        let parent = file("parent", "p", "");
        let child = file("a", "x", "depends_on = [local_file.parent]");
        let project = applied(engine, &[parent, child, file("b", "x", purge), file("c", "x", "")].concat());
        project.ruled("apply -auto-approve -replace=local_file.b").fails().says("its destroy-time provisioner would still run");
        project.write(&(file("b", "x", "") + &file("c", "x", ""))).ruled(APPLY).fails().says("`local_file.parent`, which it depends on");
        assert!(on_disk(&project) == "p x" && !project.path("ran").exists());
    }

    fn a_type_with_no_rule_is_judged_too(engine) {
        let pet = |name: &str, length: u8| format!("resource \"random_pet\" \"{name}\" {{\n length = {length}\n}}\nresource \"terraform_data\" \"{name}\" {{}}\n");
        let project = Project::under(engine, &Mirror::plain("random-3.9.0"), &pet("a", 2));
        project.apply();
        project.write(&pet("b", 2)).ruled("plan").fails().says("--allow likely-rename:random_pet.a").omits("likely-rename:terraform_data");
        project.write(&pet("b", 3));
        Ran::of(&mut project.ruled_command("--strict", APPLY)).fails().says("no `identity` rule tells them apart");
        project.ruled(APPLY).succeeds().says("2 added, 0 changed, 2 destroyed");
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

    fn a_skip_whose_create_is_never_reached_says_how_to_import(engine) {
        let project = applied(engine, &file("a", "x", ""));
        let alias = "provider \"local\" {\n alias = \"other\"\n}\n";
        let heir = file("b", "x", "provider = local.other\n depends_on = [terraform_data.step]");
        project.write(&(file("a", "y", "") + &heir + alias + &step("exit 1")));
        project.ruled(APPLY).fails().says("untracked-object").says("import local_file.b");
        assert!(on_disk(&project).contains('x'));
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

        project.write(&(all[2..].concat() + &file("e", "e", "")));
        project.ruled("apply -auto-approve -replace=local_file.c -target=local_file.b -target=local_file.c").succeeds().omits("skip");
        assert_eq!(on_disk(&project), "c d e");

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
}
