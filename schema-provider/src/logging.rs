//! `tracing`'s events in the engine's log, less every secret that the process has seen.

use std::cell::RefCell;
use std::fmt::{self, Write as _};
use std::io::Write as _;
use std::sync::{Arc, Mutex, OnceLock};

use schema_plugin::locked;
use schema_plugin::pulumi::engine::Engine;
use schema_runtime::secrecy::Witness;
use schema_runtime::{Map, Resource};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

/// Its events are about the log's own traffic.
const TRANSPORT: &str = "h2::";

static LOG: OnceLock<Log> = OnceLock::new();

thread_local! {
    static SUBJECT: RefCell<Subject> = RefCell::default();
}

/// What a call is about.
#[derive(Clone, Default)]
pub(crate) struct Subject {
    pub(crate) type_name: &'static str,
    pub(crate) urn: Option<String>,
}

enum Sink {
    /// Lines of JSON on standard error, which the engine filters by their level.
    Terraform,
    Pulumi(mpsc::UnboundedSender<Queued>),
    /// Plain lines on standard error.
    Terminal,
}

enum Queued {
    Line {
        urn: String,
        text: String,
    },
    /// Is told when all before it have been sent.
    Mark(oneshot::Sender<()>),
}

struct Log {
    sink: Sink,
    level: LevelFilter,
    secrets: Mutex<Witness>,
}

/// Does nothing unless the engine keeps a log.
pub(crate) fn start_for_terraform() {
    let is_on = |name: &&str| std::env::var_os(name).is_some_and(|level| !level.is_empty());
    if ["TF_LOG", "TF_LOG_PROVIDER"].iter().any(is_on) {
        start(Sink::Terraform, LevelFilter::TRACE);
    }
}

/// The engine does not say whether it shows them, and each costs a call, so traces are left out.
pub(crate) fn start_for_pulumi(engine: Arc<Engine>) {
    let (queue, mut queued) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        while let Some(next) = queued.recv().await {
            match next {
                Queued::Line { urn, text } => _ = engine.debug(&urn, &text).await,
                Queued::Mark(sender) => _ = sender.send(()),
            }
        }
    });
    start(Sink::Pulumi(queue), LevelFilter::DEBUG);
}

pub(crate) fn start_for_terminal() {
    start(Sink::Terminal, LevelFilter::TRACE);
}

/// An author who has set a subscriber keeps it.
fn start(sink: Sink, level: LevelFilter) {
    let log = LOG.get_or_init(|| Log { sink, level, secrets: Mutex::default() });
    _ = tracing::subscriber::set_global_default(Forwarder(log));
}

/// Waits until the engine has every event so far. It may end the plugin after any answer.
pub(crate) async fn flush() {
    if let Some(Log { sink: Sink::Pulumi(queue), .. }) = LOG.get() {
        let (mark, reached) = oneshot::channel();
        _ = queue.send(Queued::Mark(mark));
        _ = reached.await;
    }
}

/// Runs `work`, whose events on this thread are about `subject`.
pub(crate) fn about<T>(subject: Subject, work: impl FnOnce() -> T) -> T {
    SUBJECT.set(subject);
    let outcome = work();
    SUBJECT.take();
    outcome
}

pub(crate) fn hide_secrets_of(witness: &Witness) {
    if let Some(log) = LOG.get() {
        locked(&log.secrets).hear_from(witness);
    }
}

pub(crate) fn hide_secrets_in(table: &Resource<'_>, values: &Map) {
    if LOG.get().is_some() {
        let mut witness = Witness::default();
        witness.reveal(table, values);
        hide_secrets_of(&witness);
    }
}

/// An event's message, and then its other fields.
#[derive(Default)]
struct Text(String);

impl Visit for Text {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        match field.name() {
            "message" => self.0.insert_str(0, &format!("{value:?}")),
            name => _ = write!(self.0, " {name}={value:?}"),
        }
    }
}

struct Forwarder(&'static Log);

impl Subscriber for Forwarder {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        let is_wanted = *metadata.level() <= self.0.level;
        is_wanted && !metadata.is_span() && !metadata.target().starts_with(TRANSPORT)
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.0.level)
    }

    fn event(&self, event: &Event<'_>) {
        let mut text = Text::default();
        event.record(&mut text);
        let message = locked(&self.0.secrets).hide(text.0.trim_start());
        let level = event.metadata().level().as_str();
        let target = event.metadata().target();
        let Subject { type_name, urn } =
            SUBJECT.try_with(|own| own.borrow().clone()).unwrap_or_default();
        let line = match &self.0.sink {
            Sink::Pulumi(queue) => {
                let text = format!("{level} {target}: {message}");
                _ = queue.send(Queued::Line { urn: urn.unwrap_or_default(), text });
                return;
            }
            Sink::Terraform => {
                let level = level.to_ascii_lowercase();
                json!({"@level": level, "@message": message, "target": target, "type": type_name})
                    .to_string()
            }
            Sink::Terminal => format!("{level:<5} {target} {type_name}: {message}"),
        };
        _ = std::io::stderr().write_all((line + "\n").as_bytes());
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
