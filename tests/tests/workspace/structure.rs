//! The shape of the workspace: who may import and link whom.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use syn::visit::Visit;

type ModulePath = Vec<String>;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn modules(folder: &Path, parent: &[String], found: &mut BTreeMap<ModulePath, PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let is_parent = matches!(name.as_str(), "lib" | "main" | "mod");
        let module = if is_parent { parent.to_vec() } else { [parent, &[name]].concat() };
        if path.is_dir() { modules(&path, &module, found) } else { drop(found.insert(module, path)) }
    }
}

/// The paths in a file, in its imports and its code.
#[derive(Default)]
struct Paths {
    prefix: ModulePath,
    found: Vec<ModulePath>,
}

impl Visit<'_> for Paths {
    fn visit_use_path(&mut self, step: &syn::UsePath) {
        self.prefix.push(step.ident.to_string());
        self.visit_use_tree(&step.tree);
        self.prefix.pop();
    }

    fn visit_use_name(&mut self, end: &syn::UseName) {
        self.found.push([self.prefix.clone(), vec![end.ident.to_string()]].concat());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.found.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }
}

/// A module stands for all that is inside it, and may use what is around it.
#[test]
fn no_two_modules_import_each_other() {
    let (mut imports, mut mutual) = (BTreeSet::new(), Vec::new());
    for package in [
        "schema-judge",
        "schema-compiler",
        "schema-macros",
        "schema-overlay",
        "schema-plugin",
        "schema-probe",
        "schema-provider",
        "schema-proxy",
        "schema-runtime",
    ] {
        let mut all = BTreeMap::new();
        modules(&root().join(package).join("src"), &[], &mut all);
        for (module, file) in &all {
            let mut paths = Paths::default();
            paths.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
            for path in paths.found {
                let target = match path[0].as_str() {
                    "crate" => path[1..].to_vec(),
                    "super" if !module.is_empty() => [&module[..module.len() - 1], &path[1..]].concat(),
                    _ => continue,
                };
                let shared = module.iter().zip(&target).take_while(|(own, other)| own == other).count();
                if shared < module.len() && shared < target.len() && all.contains_key(&target[..=shared]) {
                    imports.insert((package, module[..=shared].join("::"), target[..=shared].join("::")));
                }
            }
        }
    }
    assert!(imports.len() > 100);
    for (package, from, to) in &imports {
        if from < to && imports.contains(&(package, to.clone(), from.clone())) {
            mutual.push(format!("{package}: {from} and {to}"));
        }
    }
    assert_eq!(mutual, [""; 0]);
}

#[test]
fn each_crate_links_only_what_its_job_needs() {
    for (package, edges, unwanted) in [
        ("schema-runtime", "normal", &["syn", "toml", "tonic"][..]),
        ("schema-overlay", "normal,no-proc-macro", &["syn", "clap"]),
        ("schema-plugin", "normal,no-proc-macro", &["rustls", "schema-overlay"]),
        ("schema-proxy", "normal,no-proc-macro", &["syn", "schema-compiler"]),
        ("schema-provider", "normal,no-proc-macro", &["syn", "schema-overlay", "schema-generated"]),
        ("schema-probe", "normal,no-proc-macro", &["schema-compiler"]),
        (
            "schema-compiler --no-default-features",
            "normal,no-proc-macro",
            &["rustls", "tokio", "schema-judge", "schema-shipped", "lsp-server"],
        ),
        ("schema-compiler", "normal,build", &["schema-generated"]),
    ] {
        let arguments = ["tree", "--offline", "--prefix", "none", "--edges", edges, "--package"];
        let output =
            Command::new(env!("CARGO")).args(arguments).args(package.split(' ')).current_dir(root()).output().unwrap();
        let tree = String::from_utf8(output.stdout).unwrap();
        let linked: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
        assert!(linked.iter().any(|name| package.starts_with(name)), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(unwanted.iter().all(|name| !linked.contains(name)), "{package}: {linked:?}");
    }
}
