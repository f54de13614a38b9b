//! What a build script tells cargo. The test program runs itself as the script, since that prints
//! and exits.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use schema_compiler::Build;
use tempfile::TempDir;

const SCHEMA: &str = r#"{"name": "acme", "resources": {"acme:index:Site": {"inputProperties": {"host": {"type": "string"}}}}}"#;
const MISTAKE: &str = "identity = ['hots']";
const DOUBT: &str = "autoname.host = true";

struct Outcome {
    is_success: bool,
    stdout: String,
    stderr: String,
}

fn package(rules: &str) -> TempDir {
    let package = TempDir::new().unwrap();
    let folder = package.path().join("overlays/acme");
    fs::create_dir_all(folder.join("upstream")).unwrap();
    fs::write(folder.join("upstream/1.0.0.json"), SCHEMA).unwrap();
    fs::write(folder.join("provider.toml"), "name = 'acme'\nrelease = '1.0.0'\n").unwrap();
    fs::write(folder.join("rules.toml"), format!("[resources.'acme:index:Site']\n{rules}\n"))
        .unwrap();
    package
}

fn run(package: &Path, options: &str) -> Outcome {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", "build_script::script", "--ignored", "--nocapture", "--quiet"]);
    command.current_dir(package).env("BUILD_OPTIONS", options).env("OUT_DIR", "out");
    if options == "outside-cargo" {
        command.env_remove("OUT_DIR");
    }
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Outcome { is_success: output.status.success(), stdout: stdout.replace('\\', "/"), stderr }
}

#[test]
#[ignore = "the other tests run it"]
fn script() {
    let Ok(options) = env::var("BUILD_OPTIONS") else { return };
    let build = Build::new("overlays").deny_warnings(options == "deny");
    let out = Path::new("out/tables");
    let (build, out) = if options == "elsewhere" {
        (build.out_dir("src"), Path::new("src"))
    } else {
        (build, out)
    };
    build.run();
    assert!(out.join("mod.rs").exists());
}

#[test]
fn it_watches_each_file_and_folder_and_says_nothing_else() {
    let outcome = run(package("").path(), "");
    let directives: Vec<_> =
        outcome.stdout.lines().filter(|line| line.starts_with("cargo:")).collect();
    let inputs = [
        "",
        "/acme",
        "/acme/upstream",
        "/acme/provider.toml",
        "/acme/rules.toml",
        "/acme/upstream/1.0.0.json",
    ];
    assert_eq!(directives, inputs.map(|input| format!("cargo::rerun-if-changed=overlays{input}")));
    assert!(outcome.is_success);
}

#[test]
fn a_second_run_touches_no_file() {
    let package = package("");
    let modified = || {
        assert!(run(package.path(), "").is_success);
        ["mod.rs", "acme/site.rs"]
            .map(|file| package.path().join("out/tables").join(file).metadata()?.modified())
    };
    assert_eq!(modified().map(Result::unwrap), modified().map(Result::unwrap));
}

#[test]
fn a_mistake_fails_the_build_with_its_line_and_writes_nothing() {
    let package = package(MISTAKE);
    let outcome = run(package.path(), "");
    assert!(!outcome.is_success && !package.path().join("out").exists());
    assert!(
        outcome.stderr.contains("rules.toml:2") && outcome.stderr.contains("`host`"),
        "{}",
        outcome.stderr
    );
    assert!(outcome.stdout.contains("cargo::rerun-if-changed=overlays\n"));
}

#[test]
fn a_warning_is_cargos_own_unless_it_is_denied() {
    let package = package(DOUBT);
    let denied = run(package.path(), "deny");
    assert!(
        !denied.is_success
            && denied.stderr.contains("rules.toml:2")
            && !package.path().join("out").exists()
    );

    let allowed = run(package.path(), "");
    let mut warnings = allowed.stdout.lines().filter(|line| line.starts_with("cargo::warning="));
    assert!(
        allowed.is_success && warnings.any(|line| line.contains("rules.toml:2")),
        "{}",
        allowed.stdout
    );
}

#[test]
fn the_tables_go_to_out_dir_and_need_one() {
    let package = package("");
    assert!(run(package.path(), "elsewhere").is_success && !package.path().join("out").exists());
    let outcome = run(package.path(), "outside-cargo");
    assert!(
        !outcome.is_success && outcome.stderr.contains("`OUT_DIR` is not set"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn try_run_returns_the_diagnostics() {
    let package = package(MISTAKE);
    let error = Build::new(package.path().join("overlays"))
        .out_dir(package.path().join("out"))
        .try_run()
        .unwrap_err();
    assert!(
        error.to_string().contains("`hots`") && format!("{error:?}").contains(&error.to_string())
    );
}
