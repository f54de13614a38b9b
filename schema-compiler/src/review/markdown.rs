//! A review as a pull-request comment: worst first, long lists folded, and within GitHub's limit.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::{Findings, sentence, word};
use crate::markdown::{ROOM, code};

const MOST_UNFOLDED: usize = 10;

pub(crate) fn comment(findings: &Findings) -> String {
    let mut sections: Vec<(String, Vec<String>)> = Vec::new();
    let replaced = replaced(findings);
    if !replaced.is_empty() {
        sections.push(("What will be replaced".into(), replaced));
    }
    if let Some(steps) = &findings.steps {
        let item = |step: &super::replay::Altered| {
            format!("- **{}** {}\n", word(&step.impact), step.sentence(code))
        };
        sections.push((
            "Steps that differ in the replayed stack".into(),
            steps.iter().map(item).collect(),
        ));
    }
    for group in findings.by_impact() {
        let items = group
            .iter()
            .map(|change| sentence(change, code))
            .map(|(what, why)| format!("- {what}: {why}\n"));
        sections.push((format!("{:?}", group[0].impact), items.collect()));
    }

    let mut comment = format!("## Schema review\n\n{}\n", findings.summary());
    let mut room = ROOM;
    for (position, (title, items)) in sections.iter().enumerate() {
        // The worst comes first, and still leaves a share to each section after it.
        let mut share = room - (room / 8 * (sections.len() - position - 1));
        let shown = items
            .iter()
            .take_while(|item| share.checked_sub(item.len()).map(|rest| share = rest).is_some())
            .count();
        let mut list = items[..shown].concat();
        room -= list.len();
        if shown < items.len() {
            list += &format!(
                "- and {} more, which `review --all` lists without `--markdown`\n",
                items.len() - shown
            );
        }
        comment += &format!("\n### {title} ({})\n\n", items.len());
        comment += &if items.len() > MOST_UNFOLDED {
            format!("<details><summary>Show the list</summary>\n\n{list}\n</details>\n")
        } else {
            list
        };
    }
    comment
}

/// One line for each type, with the fields that cause it.
fn replaced(findings: &Findings) -> Vec<String> {
    let mut causes = BTreeMap::<&str, BTreeSet<&str>>::new();
    for change in findings.changes.iter().filter(|change| change.replaces) {
        causes.entry(&change.r#type).or_default().extend(change.path.as_deref());
    }
    let mut lines = Vec::new();
    for (name, paths) in causes {
        let paths = Vec::from_iter(paths.into_iter().map(code)).join(", ");
        lines.push(format!(
            "- {}{}{paths}\n",
            code(name),
            if paths.is_empty() { "" } else { ", for " }
        ));
    }
    lines
}
