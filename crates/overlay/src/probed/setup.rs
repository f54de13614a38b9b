//! `[probe]` in a provider's own file: how to configure the provider against the probe's stub.

use std::sync::Arc;

use regex::Regex;
use schema_runtime::Value;
use schema_runtime::pattern::compile_regex;

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::glob::Glob;
use crate::source::{Located, Source};
use crate::syntax::header::FILE_KEYS;
use crate::syntax::node::{self, Node};

const KEY: &str = "probe";
pub(crate) const KEYS: &[&str] = &[
    "earlier_settings",
    "environment",
    "forms",
    "replies",
    "samples",
    "settings",
    "stand_ins",
    "values",
];
pub(crate) const FORM_KEYS: &[&str] = &["error", "value"];
pub(crate) const REPLY_KEYS: &[&str] = &["body", "path", "status"];

#[derive(Default)]
pub struct Setup {
    /// The provider's configuration, in which a name may have wildcards. With `None` it is not
    /// configured.
    pub settings: Option<Located<Value>>,
    /// What an older release gets besides.
    pub earlier_settings: Option<Located<Value>>,
    pub environment: Vec<(String, String)>,
    pub replies: Vec<Reply>,
    /// Texts to try in a field that refuses a plain word.
    pub samples: Vec<Pair>,
    /// The values of the fields whose `TYPE.PATH` matches, the narrowest pattern first.
    pub values: Vec<(Glob, Pair)>,
    pub forms: Vec<Form>,
    /// The members of the objects that the stub only says are there. A list has some of each.
    pub stand_ins: Vec<Value>,
}

/// The form that an input takes, where the provider has refused it in these words.
pub struct Form {
    error: Regex,
    value: String,
}

impl Form {
    /// The template for `complaint`, with its groups and the `refused` template filled in.
    pub fn mend(&self, complaint: &str, refused: &str) -> Option<String> {
        let mut template = String::new();
        self.error.captures(complaint)?.expand(&self.value, &mut template);
        Some(template.replace("{value}", refused))
    }
}

/// Two valid values that really differ.
pub type Pair = [String; 2];

#[derive(Clone)]
pub struct Reply {
    pub path: Glob,
    pub status: u16,
    pub body: String,
}

impl Setup {
    /// Mistakes go to `sink`, and the rest is read.
    pub fn read(source: &Arc<Source>, sink: &mut Diagnostics) -> Setup {
        let Some(tree) = node::parse(source, sink) else { return Setup::default() };
        let root = Node::root(source, &tree);
        root.only(FILE_KEYS, sink);
        Setup::of(&root, sink)
    }

    /// A text that differs wherever two set-ups do.
    pub fn fingerprint(&self) -> String {
        let settings = [&self.settings, &self.earlier_settings]
            .map(|written| written.as_ref().map(|settings| settings.value.to_json()));
        let replies = Vec::from_iter(
            self.replies.iter().map(|reply| (reply.path.as_str(), reply.status, &reply.body)),
        );
        let values =
            Vec::from_iter(self.values.iter().map(|(pattern, pair)| (pattern.as_str(), pair)));
        let forms =
            Vec::from_iter(self.forms.iter().map(|form| (form.error.as_str(), &form.value)));
        let for_applies = (forms, &self.stand_ins);
        format!("{:?}", (settings, &self.environment, replies, &self.samples, values, for_applies))
    }

    pub(crate) fn of(root: &Node<'_>, sink: &mut Diagnostics) -> Setup {
        let mut setup = Setup::default();
        let Some(table) = root.get(KEY) else { return setup };
        table.only(KEYS, sink);
        setup.settings = read_settings(&table, "settings", sink);
        setup.earlier_settings = read_settings(&table, "earlier_settings", sink);
        for variable in parts(&table, "environment", Node::entries, sink) {
            setup.environment.extend(
                sink.keep(variable.text()).map(|text| (variable.name.to_owned(), text.to_owned())),
            );
        }
        for reply in parts(&table, "replies", Node::items, sink) {
            if reply.only(REPLY_KEYS, sink) {
                setup.replies.extend(sink.keep(read_reply(&reply)));
            }
        }
        for sample in parts(&table, "samples", Node::items, sink) {
            setup.samples.extend(sink.keep(read_pair(&sample)));
        }
        for entry in parts(&table, "values", Node::entries, sink) {
            setup
                .values
                .extend(sink.keep(read_pair(&entry)).map(|pair| (Glob::new(entry.name), pair)));
        }
        for form in parts(&table, "forms", Node::items, sink) {
            if form.only(FORM_KEYS, sink) {
                setup.forms.extend(sink.keep(read_form(&form)));
            }
        }
        for members in parts(&table, "stand_ins", Node::items, sink) {
            setup.stand_ins.extend(sink.keep(members.entries().and(members.literal())));
        }
        setup.values.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.narrowness()));
        setup
    }
}

fn read_settings(table: &Node<'_>, key: &str, sink: &mut Diagnostics) -> Option<Located<Value>> {
    let settings = table.get(key)?;
    let value = sink.keep(settings.entries().and(settings.literal()))?;
    Some(settings.locate(value))
}

fn parts<'t>(
    table: &Node<'t>,
    key: &str,
    split: fn(&Node<'t>) -> Result<Vec<Node<'t>>, Diagnostic>,
    sink: &mut Diagnostics,
) -> Vec<Node<'t>> {
    table.get(key).and_then(|node| sink.keep(split(&node))).unwrap_or_default()
}

fn read_reply(reply: &Node<'_>) -> Result<Reply, Diagnostic> {
    let status = match reply.get("status") {
        Some(node) => match node.count(u32::MAX)? {
            status @ 200..=599 => status as u16,
            _ => return Err(node.invalid("`status` takes a number from 200 to 599")),
        },
        None => 200,
    };
    let path = reply.require("path")?.text()?;
    let body = reply.require("body")?.text()?;
    Ok(Reply { path: Glob::new(path), status, body: body.to_owned() })
}

fn read_form(form: &Node<'_>) -> Result<Form, Diagnostic> {
    let pattern = form.require("error")?;
    let error = compile_regex(pattern.text()?)
        .map_err(|cause| pattern.invalid(format!("`error` is no regular expression: {cause}")))?;
    Ok(Form { error, value: form.require("value")?.text()?.to_owned() })
}

fn read_pair(node: &Node<'_>) -> Result<Pair, Diagnostic> {
    match &node.items().unwrap_or_default()[..] {
        [first, second] if first.text()? != second.text()? => {
            Ok([first.text()?.to_owned(), second.text()?.to_owned()])
        }
        _ => Err(node
            .invalid(format!("`{}` takes two texts that differ", node.name))
            .maybe_help(node.is_table().then(|| "put a pattern with dots in quotes".to_owned()))),
    }
}
