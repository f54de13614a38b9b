//! Each cure that `audit` gives is pasted under the real engine, and the next plan has no finding.

use std::fs;

use serde_json::Value;

use crate::files::{CREATES_FIRST, RULES, file, mirror, on_disk};
use crate::project::{Engine, Mirror, Project, compiler_program, under_both_engines};
use crate::support::Ran;

const COMPLAINT: &str = "rename-deletes-object";

/// A program whose state comes from another, with an overlay that `audit` can read.
struct Case {
    project: Project,
    engine: Engine,
}

impl Case {
    fn new(engine: Engine, before: &str, after: &str) -> Case {
        Case::with_module(engine, "", before, after)
    }

    fn with_module(engine: Engine, inner: &str, before: &str, after: &str) -> Case {
        let case = Case { project: Project::under(engine, &mirror(), ""), engine };
        let Case { project, .. } = &case;
        let providers = fs::read_to_string(project.path("providers.tf")).unwrap();
        project.write_file("inner/main.tf", &format!("{providers}variable \"name\" {{}}\n{inner}"));
        project.write(before).switch_to(&mirror()).apply();
        project.write_file("schema.json", &project.run("providers schema -json").succeeds().text);
        case.compiler("import schema.json --into rules/local --release 2.9.0").succeeds();
        project.write_file("rules/local/files.toml", RULES).write(after).switch_to(&mirror());
        case
    }

    fn compiler(&self, arguments: &str) -> Ran {
        let program = compiler_program();
        Ran::of(self.project.program(program).args(arguments.split_whitespace()))
    }

    fn audit(&self, options: &str) -> Vec<Value> {
        self.project.write_file("plan.json", &self.project.plan().to_string());
        let layers = if self.project.path("rules").exists() { "--overlays rules" } else { "" };
        let report = self.compiler(&format!("audit plan.json {layers} --json {options}")).text;
        let report: Value = serde_json::from_str(&report).unwrap();
        report["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|each| each["code"] != "skipped")
            .cloned()
            .collect()
    }

    /// What follows the first line of each finding's help, each once and in order.
    #[track_caller]
    fn cures(&self, codes: &[&str]) -> Vec<String> {
        let findings = self.audit("");
        let mut cures = Vec::new();
        assert_eq!(
            findings.iter().map(|each| &each["code"]).collect::<Vec<_>>(),
            codes,
            "{findings:#?}"
        );
        for finding in &findings {
            let cure =
                finding["help"].as_str().unwrap().split_once('\n').unwrap_or_default().1.to_owned();
            cures.extend((!cures.contains(&cure)).then_some(cure));
        }
        cures
    }

    /// Commands are run, and blocks go into a file.
    fn paste(&self, cures: &[String]) -> &Case {
        let (commands, blocks): (Vec<_>, _) =
            cures.iter().map(String::as_str).partition(|cure| cure.contains(" state "));
        let path = format!("{}:/usr/bin:/bin", self.engine.program().parent().unwrap().display());
        Ran::of(self.project.program("sh").env("PATH", path).arg("-ec").arg(commands.join("\n")))
            .succeeds();
        self.project.write_file("cures.tf", &(blocks.join("\n") + "\n"));
        self
    }

    /// Gives what the plain engine then says of its apply.
    #[track_caller]
    fn is_cured(&self, files: &str) -> Ran {
        assert_eq!(self.audit(""), [] as [Value; 0]);
        let applied = self.project.apply_saved();
        assert_eq!(on_disk(&self.project), files);
        self.project.is_settled();
        applied
    }

    /// Gives how many different cures there were.
    #[track_caller]
    fn is_cured_by_pasting(&self, findings: usize, files: &str) -> usize {
        let cures = self.cures(&vec![COMPLAINT; findings]);
        self.paste(&cures).is_cured(files).says("0 added");
        cures.len()
    }
}

fn listed(names: &str) -> String {
    file("a", "${local.names[count.index]}", "count = length(local.names)")
        + &format!("locals {{\n names = {names}\n}}\n")
}

fn call(name: &str, lines: &str) -> String {
    format!("module \"{name}\" {{\n source = \"./inner\"\n {lines}\n}}\n")
}

/// Two files, and a resource that no rule knows.
fn inner() -> String {
    file("a", "${var.name}1", "")
        + &file("b", "${var.name}2", "")
        + "resource \"terraform_data\" \"c\" {}\n"
}

under_both_engines! {
    fn a_rename(engine) {
        let plain = file("a", "x", "");
        let counted = file("a", "x", "count = 1");
        let awkward = file("a", "x", r#"for_each = toset(["it's \"$${a}\" %%{b} é\\"])"#);
        for (before, after) in [(&plain, &file("b", "x", "")), (&plain, &awkward), (&awkward, &plain), (&counted, &awkward)] {
            Case::new(engine, before, after).is_cured_by_pasting(1, "x");
        }
    }

    fn a_block_that_stays_with_no_instance(engine) {
        let off = |how: &str| file("a", "x", how) + &file("b", "x", "");
        Case::new(engine, &file("a", "x", ""), &off("count = 0")).is_cured_by_pasting(1, "x");
        Case::new(engine, &file("a", "x", "count = 1"), &off("count = 0")).is_cured_by_pasting(1, "x");
        Case::new(engine, &file("a", "x", ""), &off("for_each = {}")).is_cured_by_pasting(1, "x");
        Case::new(engine, &file("a", "x", "for_each = { k = 1 }"), &off("for_each = {}")).is_cured_by_pasting(1, "x");
        if engine == Engine::OpenTofu {
            Case::new(engine, &file("a", "x", ""), &off("lifecycle {\n enabled = false\n}")).is_cured_by_pasting(1, "x");
        }
    }

    fn from_count_to_for_each(engine) {
        let keyed = file("a", "${each.key}", r#"for_each = toset(["x", "y"])"#);
        Case::new(engine, &listed(r#"["x", "y"]"#), &keyed).is_cured_by_pasting(2, "x y");
    }

    fn a_list_that_shifts_or_turns(engine) {
        let before = listed(r#"["x", "y", "z"]"#);
        Case::new(engine, &before, &listed(r#"["y", "z"]"#)).is_cured_by_pasting(2, "y z");
        Case::new(engine, &before, &listed(r#"["y", "z", "x"]"#)).is_cured_by_pasting(3, "x y z");
        let grown = Case::new(engine, &before, &listed(r#"["w", "x", "y", "z"]"#));
        grown.paste(&grown.cures(&[COMPLAINT; 3])).is_cured("w x y z").says("1 added, 0 changed, 0 destroyed");
    }

    fn a_renamed_module_takes_one_block(engine) {
let single = "name = \"x\"";
let keyed = "for_each = toset([\"x\"])\n name = each.key";
        for (before, after) in [
            (call("old", single), call("new", single)),
            (call("old", keyed), call("new", keyed)),
            (call("old", single), call("old", keyed)),
            (call("old", keyed), call("old", single)),
            (call("old", "count = 1\n name = \"x\""), call("old", "count = 0\n name = \"x\"") + &call("new", single)),
        ] {
            let case = Case::with_module(engine, &inner(), &before, &after);
            let cures = case.cures(&[COMPLAINT, COMPLAINT]);
            assert_eq!(cures.len(), 1, "{cures:?}");
            case.paste(&cures).is_cured("x1 x2").says("0 added, 0 changed, 0 destroyed");
        }
    }

    fn a_move_into_a_module_or_out_of_one(engine) {
let inner = file("a", "${var.name}", "");
let outside = file("a", "x", "");
let inside = call("m", "name = \"x\"");
let off = call("m", "count = 0\n name = \"x\"") + &outside;
        for (before, after) in [(&outside, &inside), (&inside, &outside), (&inside, &off)] {
            Case::with_module(engine, &inner, before, after).is_cured_by_pasting(1, "x");
        }
    }

    fn one_of_two_records_that_goes(engine) {
        let kept = file("b", "x", "");
        for (before, after) in [
            (file("a", "x", ""), String::new()),
            (file("a", "x", ""), file("a", "x", "count = 0")),
            (file("a", "x", "count = 1"), String::new()),
        ] {
            Case::new(engine, &(before + &kept), &(after + &kept)).is_cured_by_pasting(1, "x");
        }
    }

    fn two_records_that_stay(engine) {
        let both = file("a", "x", "") + &file("b", "x", "");
        let case = Case::new(engine, &both, &both);
        let cures = case.cures(&["duplicate-identity"]);
        case.project.write(&file("a", "x", ""));
        case.paste(&cures).is_cured("x");
    }

    fn an_import_of_what_another_record_deletes(engine) {
        let number = |name: &str| format!("resource \"random_integer\" \"{name}\" {{\n min = 1\n max = 9\n}}\n");
        let project = Project::under(engine, &Mirror::plain("random-3.9.0"), &number("a"));
        project.write_rules("random", "resources.random_integer.identity = ['min', 'max']").apply();
        project.write(&(number("b") + "import {\n to = random_integer.b\n id = \"5,1,9\"\n}\n"));
        let case = Case { project, engine };
        let cures = case.cures(&[COMPLAINT]);
        case.project.write(&number("b"));
        case.paste(&cures).is_cured("").says("0 added, 0 changed, 0 destroyed");
    }

    fn a_replacement_that_creates_first(engine) {
        let edited = |more: &str| file("a", "x", format!("file_permission = \"0600\"\n {more}"));
        let case = Case::new(engine, &file("a", "x", CREATES_FIRST), &edited(CREATES_FIRST));
        case.cures(&["replace-deletes-object"]);
        case.project.write(&edited(""));
        case.is_cured("x");
    }

    fn a_needless_replacement(engine) {
        let shouted = |more: &str| file("a", "x", more).replace("text", "TEXT");
        let case = Case::new(engine, &file("a", "x", ""), &shouted(""));
        case.project.write_file("rules/local/case.toml", "resources.local_file.insensitive.content = 'case'");
        case.project.write(&shouted(&case.cures(&["needless-replace"])[0]));
        case.is_cured("x").says("0 added");
    }

    fn a_replacement_for_what_an_old_release_stored(engine) {
        let request = |more: &str| {
            let settings = "private_key_pem = tls_private_key.a.private_key_pem\n subject {\n common_name = \"a\"\n}";
            format!("resource \"tls_private_key\" \"a\" {{\n algorithm = \"ECDSA\"\n}}\nresource \"tls_cert_request\" \"a\" {{\n {settings}\n {more}\n}}\n")
        };
        let project = Project::under(engine, &Mirror::plain("tls-3.1.0"), &request("key_algorithm = \"ECDSA\""));
        project.apply();
        project.write(&request("")).switch_to(&Mirror::plain("tls-4.3.0"));
        let case = Case { project, engine };
        case.project.write(&request(&case.cures(&["needless-replace"])[0]));
        case.is_cured("").says("0 added");
    }

    fn fix_writes_what_is_sure_and_comments_out_a_guess(engine) {
        let program = |name: &str| file(name, "x", "") + &format!("resource \"local_sensitive_file\" \"{name}\" {{\n filename = \"s\"\n content = \"s\"\n}}\n");
        let case = Case::new(engine, &program("a"), &program("b"));
        case.audit("--fix moved.tf");
        case.cures(&["likely-rename"]);
        let written = fs::read_to_string(case.project.path("moved.tf")).unwrap();
        let (sure, guess) = written.split_at(written.find("# moved").unwrap());
        case.project.write_file("moved.tf", &(sure.to_owned() + &guess.replace("# ", "")));
        case.is_cured("x").says("0 added");
    }
}
