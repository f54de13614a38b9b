//! The shape of the workspace: who may import and link whom.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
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
        if path.is_dir() {
            modules(&path, &module, found)
        } else {
            drop(found.insert(module, path))
        }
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

/// The folders of the crates that have source to speak of.
fn crates() -> Vec<PathBuf> {
    let listed =
        [root(), root().join("crates")].into_iter().flat_map(|folder| folder.read_dir().unwrap());
    let mut folders: Vec<_> = listed.map(|entry| entry.unwrap().path()).collect();
    folders.retain(|folder| folder.join("src").is_dir() && !folder.ends_with("generated"));
    folders
}

type Imports = BTreeMap<String, BTreeSet<String>>;

/// Which of its siblings each module imports. A module stands for all that is inside it.
fn imports(source: &Path) -> Imports {
    let mut all = BTreeMap::new();
    modules(source, &[], &mut all);
    let mut imports = Imports::new();
    for (module, file) in &all {
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap());
        for path in paths.found {
            let supers = path.iter().take_while(|segment| *segment == "super").count();
            let target = match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                "super" if supers <= module.len() => {
                    [&module[..module.len() - supers], &path[supers..]].concat()
                }
                _ => continue,
            };
            let shared = module.iter().zip(&target).take_while(|(own, other)| own == other).count();
            if shared < module.len()
                && shared < target.len()
                && all.contains_key(&target[..=shared])
            {
                imports
                    .entry(module[..=shared].join("::"))
                    .or_default()
                    .insert(target[..=shared].join("::"));
            }
        }
    }
    imports
}

/// The shortest way from each module back to itself, for those that have one.
fn circles(imports: &Imports) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for start in imports.keys() {
        let mut ways = VecDeque::from([vec![start.as_str()]]);
        let mut seen = BTreeSet::new();
        while let Some(way) = ways.pop_front() {
            for next in imports.get(*way.last().unwrap()).into_iter().flatten() {
                if next == start && way.iter().min() == Some(&start.as_str()) {
                    found.insert(way.join(" -> "));
                } else if next != start && seen.insert(next) {
                    ways.push_back([&way[..], &[next]].concat());
                }
            }
        }
    }
    found
}

#[test]
fn a_circle_of_any_length_is_found() {
    let edges = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a"), ("e", "a")];
    let imports = edges.map(|(from, to)| (from.to_owned(), BTreeSet::from([to.to_owned()])));
    assert_eq!(circles(&imports.into()), BTreeSet::from(["a -> b -> c -> d".to_owned()]));
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut count = 0;
    let mut found = Vec::new();
    for folder in crates() {
        let imports = imports(&folder.join("src"));
        count += imports.len();
        found.extend(
            circles(&imports).iter().map(|circle| format!("{}: {circle}", folder.display())),
        );
    }
    assert!(count > 200, "{count}");
    assert!(found.is_empty(), "{}", found.join("\n"));
}

/// Git on Windows checks one out as a text file.
#[test]
fn the_tree_has_no_symbolic_link() {
    let mut folders = vec![root()];
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().unwrap().map(Result::unwrap) {
            if entry.file_name() == "target" || entry.file_name().to_string_lossy().starts_with('.')
            {
                continue;
            }
            assert!(!entry.file_type().unwrap().is_symlink(), "{}", entry.path().display());
            folders.extend(entry.file_type().unwrap().is_dir().then(|| entry.path()));
        }
    }
}

#[test]
fn each_crate_links_only_what_its_job_needs() {
    for (package, edges, unwanted) in [
        ("schema-runtime", "normal", &["syn", "toml", "tonic"][..]),
        ("schema-engine --all-features", "normal,no-proc-macro", &["schema-overlay", "tonic"]),
        ("schema-judge", "normal,no-proc-macro", &["schema-overlay", "tonic"]),
        ("schema-overlay", "normal,no-proc-macro", &["syn", "clap"]),
        ("schema-plugin", "normal,no-proc-macro", &["rustls", "schema-overlay"]),
        ("schema-proxy", "normal,no-proc-macro", &["syn", "schema-compiler", "schema-generated"]),
        (
            "schema-provider",
            "normal,no-proc-macro",
            &["syn", "tonic", "rcgen", "schema-overlay", "schema-generated"],
        ),
        ("schema-probe", "normal,no-proc-macro", &["schema-compiler"]),
        (
            "schema-compiler --no-default-features",
            "normal,no-proc-macro",
            &["rustls", "tokio", "schema-judge", "schema-shipped", "lsp-server"],
        ),
        ("schema-compiler", "normal,build", &["schema-generated"]),
    ] {
        let arguments = ["tree", "--offline", "--prefix", "none", "--edges", edges, "--package"];
        let output = Command::new(env!("CARGO"))
            .args(arguments)
            .args(package.split(' '))
            .current_dir(root())
            .output()
            .unwrap();
        let tree = String::from_utf8(output.stdout).unwrap();
        let linked: BTreeSet<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
        assert!(
            linked.iter().any(|name| package.starts_with(name)),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert!(unwanted.iter().all(|name| !linked.contains(name)), "{package}: {linked:?}");
    }
}
