//! `test`

use schema_overlay::diagnostic::{Code, Diagnostic};
use schema_overlay::source::Span;
use schema_runtime::Verdict;
use serde_json::json;

use super::report::{BOLD, Origin, Report, YELLOW};
use super::rules::{Layered, Wanted, tell_of_unbound};

#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    overlays: Layered,
}

pub(super) fn run(options: &Options, report: &mut Report) {
    options.overlays.layers.with_tables(
        options.overlays.folder(),
        &Wanted::checked(),
        report,
        |project, providers, report| {
            tell_of_unbound(project, "its examples are not run", report);
            let mut passed = 0;
            let mut failed = 0;
            let mut skipped = 0;
            for resource in providers.iter().flat_map(|provider| &provider.resources) {
                // A layer may overrule on purpose what an example below it shows.
                let is_asked_for = |span: &Span| {
                    options.overlays.layers.is_empty() || span.source.layer.is_users()
                };
                for rule in resource.examples.iter().filter(|rule| is_asked_for(&rule.span)) {
                    match rule.example.run(&resource.table) {
                        Verdict::Passed => passed += 1,
                        Verdict::Failed(cause) => {
                            failed += 1;
                            let name = rule
                                .about
                                .map_or("an example".to_owned(), |about| format!("\"{about}\""));
                            report.sink.push(
                                Diagnostic::error(Code::ExampleFailed, format!("{name}: {cause}"))
                                    .at(&rule.span),
                            );
                        }
                        other => {
                            skipped += 1;
                            let cause = if let Verdict::Skipped(cause) = other {
                                cause
                            } else {
                                String::new()
                            };
                            report.line(
                                YELLOW,
                                format_args!(
                                    "skipped {}: {cause}",
                                    Origin::new(Some(&rule.span), &project.root)
                                ),
                            );
                        }
                    }
                }
            }
            if failed > 0 {
                providers.iter().for_each(|resolved| resolved.folder.mask_literals());
            }
            report.member(
                "examples",
                &json!({"passed": passed, "failed": failed, "skipped": skipped}),
            );
            report.line(
                BOLD,
                format_args!("Examples: {passed} passed, {failed} failed, {skipped} skipped."),
            );
        },
    );
}
