//! Under `run`, rules go by a provider's types, whatever it is called, wherever it lies and
//! whichever release it is.

use std::fs;
use std::os::unix::fs::symlink;

use crate::files::{file, mirror, on_disk, project};
use crate::moto::{Moto, USUAL_ACCOUNT, provider};
use crate::project::{Mirror, Project, under_both_engines};
use crate::support::own_platform;

const APPLY: &str = "apply -auto-approve";

fn real_program() -> std::path::PathBuf {
    let package = mirror().path.join(mirror().address).join("2.9.0").join(own_platform());
    package.read_dir().unwrap().next().unwrap().unwrap().path()
}

under_both_engines! {
    fn a_provider_of_another_name_has_the_rules_for_its_types(engine) {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let package = scratch.path().join("example.com/test/local-beta/2.9.0").join(own_platform());
        fs::create_dir_all(&package).unwrap();
        fs::copy(real_program(), package.join("terraform-provider-local-beta_v2.9.0")).unwrap();

        let project = Project::under(engine, &Mirror::at(scratch.path().into()), &file("a", "x", "provider = local-beta"));
        project.write_rules("local", crate::files::RULES).apply();
        project.write(&file("b", "x", "provider = local-beta")).ruled(APPLY).succeeds().says("is moved");
        assert_eq!(on_disk(&project), "x");
    }

    fn a_provider_from_dev_overrides_is_the_one_that_runs(engine) {
        let project = project(engine, &file("a", "x", ""));
        project.apply();
        let script = format!("#!/bin/sh\ntouch {:?}\nexec {:?}\n", project.path("started"), real_program());
        project.write_file("own/script", &script);
        fs::set_permissions(project.path("own/script"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        symlink("script", project.path("own/terraform-provider-local")).unwrap();
        project.write_file("own/terraform-provider-unused", "#!/bin/sh\ntouch unused\n");
        fs::set_permissions(project.path("own/terraform-provider-unused"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let entry = format!("{0:?} = {1:?}\n\"example.com/me/unused\" = {1:?}", mirror().address, project.path("own"));
        project.write_file("empty.tfrc", &format!("provider_installation {{\n dev_overrides {{\n {entry}\n }}\n}}\n"));

        project.write(&file("b", "x", "")).ruled(APPLY).succeeds().says("is moved");
        assert!(project.path("started").exists() && !project.path("unused").exists() && on_disk(&project) == "x");
    }

    fn the_guards_fit_a_release_whose_resources_have_no_region(engine) {
        let moto = Moto::start();
        let topic = |name: &str| format!("{}resource \"aws_sns_topic\" \"{name}\" {{\n name = \"alerts\"\n}}\n", provider(""));
        let project = moto.project_with(engine, "aws-5.100.0", &topic("a"));
        project.ruled(APPLY).succeeds().omits("schema-proxy");
        project.write(&topic("b")).ruled(APPLY).succeeds().says("is moved");
        assert!(moto.get(USUAL_ACCOUNT, "sns", "/?Action=ListTopics").contains(":alerts<"));
    }
}
