//! `dev_overrides`: the folders that the engine's own configuration takes providers from, in place
//! of the locked packages.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use schema_overlay::disk::{LARGEST_DOCUMENT, read_text, visible_entries};

use super::command::Dialect;
use super::project::variable;

/// A comment, a text in quotes, a word or a brace. The file is in the first version of HCL, or in
/// JSON, and no parser for today's HCL takes its quoted keys.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:#|//).*|(?s:/\*.*?\*/)|"(?:[^"\\]|\\.)*"|[\w.-]+|[{}]"#)
        .expect("the pattern is valid")
});

/// Each overridden provider's whole address, with its folder. A file that cannot be read is the
/// engine's to report.
pub(super) fn all(dialect: Dialect) -> BTreeMap<String, PathBuf> {
    let mut overrides = BTreeMap::new();
    for file in configuration_files(dialect) {
        for (source, folder) in entries(&read_text(&file, LARGEST_DOCUMENT).unwrap_or_default()) {
            overrides.insert(whole_address(&source, dialect), PathBuf::from(folder));
        }
    }
    overrides
}

fn configuration_files(dialect: Dialect) -> Vec<PathBuf> {
    if let Some(chosen) = variable("TF_CLI_CONFIG_FILE").or_else(|| variable("TERRAFORM_CONFIG")) {
        return vec![chosen.into()];
    }
    let home = std::env::home_dir().unwrap_or_default();
    let mut main_files = vec![home.join(".terraformrc")];
    let mut folders = vec![home.join(".terraform.d")];
    if dialect == Dialect::OpenTofu {
        main_files.insert(0, home.join(".tofurc"));
        if let Some(shared) = variable("XDG_CONFIG_HOME") {
            let own = PathBuf::from(shared).join("opentofu");
            main_files.push(own.join("tofurc"));
            folders.push(own);
        }
    }
    let mut files = Vec::from_iter(main_files.into_iter().find(|file| file.exists()));
    if let Some(folder) = folders.into_iter().find(|folder| folder.exists()) {
        let is_configuration = |file: &PathBuf| {
            let name = file.to_string_lossy();
            name.ends_with(".tfrc") || name.ends_with(".tfrc.json")
        };
        files.extend(
            visible_entries(&folder).unwrap_or_default().into_iter().filter(is_configuration),
        );
    }
    files
}

/// The sources and folders in the file's `dev_overrides` blocks.
fn entries(text: &str) -> Vec<(String, String)> {
    let mut tokens = Vec::new();
    for token in TOKEN.find_iter(text).map(|found| found.as_str()) {
        if !token.starts_with(['#', '/']) {
            tokens.push(serde_json::from_str::<String>(token).unwrap_or_else(|_| token.to_owned()));
        }
    }
    let mut found = Vec::new();
    for (position, pair) in tokens.windows(2).enumerate() {
        if pair == ["dev_overrides", "{"] {
            let inside: Vec<_> =
                tokens[position + 2..].iter().take_while(|token| *token != "}").collect();
            for [source, folder] in inside.as_chunks().0 {
                found.push((source.to_string(), folder.to_string()));
            }
        }
    }
    found
}

fn whole_address(source: &str, dialect: Dialect) -> String {
    let usual_host = match dialect {
        Dialect::OpenTofu => "registry.opentofu.org",
        Dialect::Terraform => "registry.terraform.io",
    };
    let source = source.to_lowercase();
    match source.matches('/').count() {
        0 => format!("{usual_host}/hashicorp/{source}"),
        1 => format!("{usual_host}/{source}"),
        _ => source,
    }
}

#[cfg(test)]
mod tests {
    use super::entries;

    #[test]
    fn both_syntaxes_are_read_and_comments_are_not() {
        let expected = [("example.com/me/notes".to_owned(), "/a b//#bin".to_owned())];
        for text in [
            "provider_installation {\n dev_overrides {\n  \"example.com/me/notes\" = \"/a b//#bin\" # mine\n }\n direct {}\n}",
            "/* dev_overrides { \"a/b\" = \"c\" } */ dev_overrides = {\r\n// \"d/e\" = \"f\"\r\n\"example.com/me/notes\" = \"/a b//#bin\" }",
            r#"{"provider_installation": [{"dev_overrides": {"example.com/me/notes": "/a b//#bin"}}]}"#,
        ] {
            assert_eq!(entries(text), expected, "{text}");
        }
        assert_eq!(entries("# dev_overrides { \"a/b\" = \"c\" }"), []);
    }
}
