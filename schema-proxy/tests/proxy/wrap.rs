//! `schema-proxy wrap`, on mirrors whose providers are a few bytes of text.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Ran, own_platform, proxy_program, wrap};

const OWNER: &str = "example.test/toys";

struct Mirrors {
    scratch: TempDir,
    source: PathBuf,
    target: PathBuf,
}

impl Mirrors {
    fn new() -> Mirrors {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        Mirrors { scratch, source: root.join("plain mirror"), target: root.join("it's wrapped") }
    }

    fn unpacked(self, name: &str, platform: &str) -> Mirrors {
        let folder = self.source.join(OWNER).join(name).join("1.2.3").join(platform);
        fs::create_dir_all(folder.join("docs")).unwrap();
        fs::write(folder.join(format!("terraform-provider-{name}_v1.2.3_x5")), name).unwrap();
        fs::write(folder.join("docs/LICENSE"), "terms").unwrap();
        self
    }

    fn zip_path(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.source.join(OWNER).join(name)).unwrap();
        self.source
            .join(format!("{OWNER}/{name}/terraform-provider-{name}_1.2.3_{}.zip", own_platform()))
    }

    fn zipped(self, name: &str, entry: &str) -> Mirrors {
        let mut zip = zip::ZipWriter::new(File::create(self.zip_path(name)).unwrap());
        zip.start_file(entry, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(name.as_bytes()).unwrap();
        zip.finish().unwrap();
        fs::write(self.zip_path(name).with_file_name("index.json"), "{}").unwrap();
        self
    }

    /// With a stand-in as the proxy for `toy`, which is quicker to copy than the real one.
    fn wrap_into(&self, source: &Path, target: &Path) -> Ran {
        let proxy = self.scratch.path().join("my proxy");
        fs::write(&proxy, "proxy").unwrap();
        wrap(source, target, Some(("toy", &proxy)))
    }

    fn wrap(&self) -> Ran {
        self.wrap_into(&self.source, &self.target)
    }

    fn package(&self, name: &str, platform: &str) -> PathBuf {
        self.target.join(OWNER).join(name).join("1.2.3").join(platform)
    }
}

/// Each file's content, and whether it can be run.
fn tree(root: &Path) -> BTreeMap<String, (String, bool)> {
    let mut files = BTreeMap::new();
    for entry in root.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let path = entry.path();
        if path.is_dir() {
            files.extend(
                tree(&path).into_iter().map(|(inner, file)| (format!("{name}/{inner}"), file)),
            );
        } else {
            let is_program = path.metadata().unwrap().permissions().mode() & 0o111 != 0;
            files.insert(
                name,
                (String::from_utf8_lossy(&fs::read(path).unwrap()).into(), is_program),
            );
        }
    }
    files
}

fn files(all: &[(&str, &str, bool)]) -> BTreeMap<String, (String, bool)> {
    all.iter()
        .map(|(path, text, is_program)| (path.to_string(), (text.to_string(), *is_program)))
        .collect()
}

#[test]
fn a_provider_with_shipped_tables_is_wrapped_and_any_other_copied() {
    let here = own_platform();
    let mirrors = Mirrors::new().unpacked("tls", &here).unpacked("other", &here);
    let before = tree(&mirrors.source);
    wrap(&mirrors.source, &mirrors.target, None)
        .succeeds()
        .says(".terraform.lock.hcl")
        .says("provider \"example.test/toys/tls\"")
        .omits("provider \"example.test/toys/other\"")
        .says("tofu init -plugin-dir=\"/")
        .says("/it's wrapped\"");
    let package = mirrors.package("tls", &here);
    Ran::of(Command::new(package.join("terraform-provider-tls_v1.2.3")).env_clear())
        .fails()
        .says("in place of `tls`");
    let plain = |name| {
        files(&[
            (&format!("terraform-provider-{name}_v1.2.3_x5"), name, true),
            ("docs/LICENSE", "terms", false),
        ])
    };
    assert_eq!(tree(&package.join("upstream")), plain("tls"));
    assert_eq!(tree(&mirrors.package("other", &here)), plain("other"));
    assert_eq!(tree(&mirrors.source), before);
}

#[test]
fn a_zipped_package_is_unpacked() {
    let mirrors = Mirrors::new().zipped("toy", "terraform-provider-toy");
    let before = tree(&mirrors.source);
    mirrors.wrap().succeeds();
    let expected = [
        ("terraform-provider-toy_v1.2.3", "proxy", true),
        ("upstream/terraform-provider-toy", "toy", true),
    ];
    assert_eq!(tree(&mirrors.package("toy", &own_platform())), files(&expected));
    assert_eq!(tree(&mirrors.source), before);
}

#[test]
fn a_package_for_another_platform_is_only_copied() {
    let mirrors = Mirrors::new().unpacked("toy", "plan9_mips");
    mirrors.wrap().succeeds().says("(plan9_mips): copied, NOT wrapped");
    assert!(!mirrors.package("toy", "plan9_mips").join("upstream").exists());
}

#[test]
fn what_another_platform_has_wrapped_is_kept() {
    let mirrors = Mirrors::new().unpacked("toy", "plan9_mips");
    mirrors.wrap().succeeds();
    let package = mirrors.package("toy", "plan9_mips");
    fs::create_dir(package.join("upstream")).unwrap();
    fs::write(package.join("upstream/terraform-provider-toy"), "toy").unwrap();
    let before = tree(&package);
    mirrors.wrap().succeeds().says("(plan9_mips): kept");
    assert_eq!(tree(&package), before);
}

#[test]
fn wrapping_again_gives_the_same_mirror() {
    let mirrors = Mirrors::new().unpacked("toy", &own_platform());
    mirrors.wrap().succeeds();
    let first = tree(&mirrors.target);
    mirrors.wrap().succeeds();
    assert_eq!(tree(&mirrors.target), first);
    let second = mirrors.scratch.path().join("second");
    mirrors.wrap_into(&mirrors.target, &second).succeeds();
    assert_eq!(tree(&second), first);
}

#[test]
fn mirrors_that_overlap_are_refused() {
    let mirrors = Mirrors::new().unpacked("toy", &own_platform());
    let root = mirrors.scratch.path();
    let before = tree(&mirrors.source);
    symlink(&mirrors.source, root.join("link")).unwrap();
    let roundabout = root.join("missing/../plain mirror");
    mirrors.wrap_into(&mirrors.source, &roundabout).fails().says("has `..`");
    for target in ["plain mirror", "plain mirror/inner", "", "link", "link/inner"] {
        mirrors.wrap_into(&mirrors.source, &root.join(target)).fails().says("must lie apart");
    }
    assert_eq!(tree(&mirrors.source), before);
}

#[test]
fn a_link_from_the_new_mirror_into_the_source_is_not_written_through() {
    let mirrors = Mirrors::new().unpacked("toy", &own_platform());
    let before = tree(&mirrors.source);
    mirrors.wrap().succeeds();
    fs::remove_dir_all(mirrors.target.join(OWNER)).unwrap();
    symlink(mirrors.source.join(OWNER), mirrors.target.join(OWNER)).unwrap();
    mirrors.wrap().fails().says("is a link");
    assert_eq!(tree(&mirrors.source), before);
}

#[test]
fn a_folder_with_other_files_is_left_alone() {
    let mirrors = Mirrors::new().unpacked("toy", &own_platform());
    fs::create_dir(&mirrors.target).unwrap();
    fs::write(mirrors.target.join("notes"), "mine").unwrap();
    mirrors.wrap().fails().says("has files that `wrap` did not write");
    assert_eq!(tree(&mirrors.target), files(&[("notes", "mine", false)]));
}

#[test]
fn a_broken_package_leaves_the_one_from_before() {
    let mut mirrors = Mirrors::new().zipped("toy", "terraform-provider-toy");
    mirrors.wrap().succeeds();
    let before = tree(&mirrors.target);
    for entry in ["README", "../../terraform-provider-toy"] {
        mirrors = mirrors.zipped("toy", entry);
        mirrors.wrap().fails().says("cannot make");
    }
    fs::write(mirrors.zip_path("toy"), "no zip").unwrap();
    mirrors.wrap().fails().says("cannot make");
    assert_eq!(tree(&mirrors.target), before);
}

#[test]
fn mistakes_are_named_before_anything_is_written() {
    let mirrors = Mirrors::new();
    mirrors.wrap().fails().says("cannot read");
    fs::create_dir(&mirrors.source).unwrap();
    mirrors.wrap().fails().says("has no provider in it");
    let mirrors = mirrors.unpacked("other", &own_platform());
    mirrors.wrap().fails().says("`--proxy` names `toy`");
    wrap(&mirrors.source, &mirrors.target, Some(("other", &mirrors.source.join("typo"))))
        .fails()
        .says("typo");
    assert!(!mirrors.target.exists());
    assert_eq!(Ran::of(Command::new(proxy_program()).arg("wrap")).code, Some(2));
}

#[test]
fn a_zip_file_is_found_in_any_case() {
    let mirrors = Mirrors::new().zipped("toy", "terraform-provider-toy");
    let shouted = mirrors.zip_path("toy").file_name().unwrap().to_ascii_uppercase();
    fs::rename(mirrors.zip_path("toy"), mirrors.zip_path("toy").with_file_name(shouted)).unwrap();
    fs::rename(mirrors.source.join(OWNER).join("toy"), mirrors.source.join(OWNER).join("Toy"))
        .unwrap();
    mirrors.wrap().succeeds();
    assert!(
        mirrors.package("toy", &own_platform()).join("upstream/terraform-provider-toy").exists()
    );
}

#[test]
fn only_the_packages_own_program_counts() {
    let mirrors = Mirrors::new().zipped("toy", "terraform-provider-toys");
    mirrors.wrap().fails().says("no provider's program that is called terraform-provider-toy");
}

#[test]
fn bash_completes_the_options_of_a_command() {
    let script = r#"eval "$("$0" completions bash)"; COMP_WORDS=(schema-proxy run --over); COMP_CWORD=2
        _schema__proxy schema-proxy --over run; echo ${COMPREPLY[*]}"#;
    let output = Command::new("bash").args(["-c", script, proxy_program()]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "--overlays\n");
}

#[test]
fn each_package_is_packed_and_listed_with_its_checksum() {
    let mirrors = Mirrors::new().unpacked("toy", &own_platform()).unpacked("toy", "plan9_arm");
    mirrors.wrap().succeeds();
    let folder = mirrors.target.join(OWNER).join("toy");
    let archive = format!("terraform-provider-toy_1.2.3_{}.zip", own_platform());
    let first = fs::read(folder.join(&archive)).unwrap();
    mirrors.wrap().succeeds();
    assert_eq!(fs::read(folder.join(&archive)).unwrap(), first);

    let unpacked = mirrors.scratch.path().join("unpacked");
    zip::ZipArchive::new(std::io::Cursor::new(&first)).unwrap().extract(&unpacked).unwrap();
    assert_eq!(tree(&unpacked), tree(&mirrors.package("toy", &own_platform())));

    let sum = hex::encode(aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, &first));
    let sums = fs::read_to_string(folder.join("terraform-provider-toy_1.2.3_SHA256SUMS")).unwrap();
    assert!(sums.contains(&format!("{sum}  {archive}\n")) && sums.lines().count() == 2, "{sums}");
    let read = |name: &str| {
        serde_json::from_slice::<serde_json::Value>(&fs::read(folder.join(name)).unwrap()).unwrap()
    };
    assert_eq!(read("index.json"), serde_json::json!({"versions": {"1.2.3": {}}}));
    assert_eq!(
        read("1.2.3.json")["archives"][own_platform()],
        serde_json::json!({"url": archive, "hashes": [format!("zh:{sum}")]})
    );
}

#[test]
fn a_folder_that_is_no_plugin_is_named_and_nothing_is_written() {
    let mirrors = Mirrors::new().unpacked("toy", &own_platform());
    let from_source = mirrors.scratch.path().join("resource-toy-v1.0.0");
    fs::create_dir(&from_source).unwrap();
    for (folder, words) in
        [(&mirrors.source, "is no installed plugin"), (&from_source, "runs from source")]
    {
        let mut command = Command::new(proxy_program());
        command.args(["wrap", "--into"]).arg(&mirrors.target).arg("--plugin").arg(folder);
        Ran::of(&mut command).fails().says(words);
        assert!(!mirrors.target.exists());
    }
}
