//! Makes sure that the folder has a snapshot of the program being probed, and picks the resources
//! to probe.

use std::collections::BTreeSet;
use std::path::Path;

use schema_overlay::diagnostic::{Code, Diagnostic, Diagnostics};
use schema_overlay::disk::{read_schema, release_files};
use schema_overlay::folder::Nameplate;
use schema_overlay::glob::Glob;
use schema_overlay::model::{BlockId, Blocks, Release};
use schema_overlay::upstream::{self, Wanted};

use crate::import::{self, Imported, Request};

pub(super) struct Chosen {
    /// What was imported, unless the snapshot was there already.
    pub(super) imported: Option<Imported>,
    pub(super) in_snapshot: BTreeSet<String>,
    pub(super) wanted: BTreeSet<String>,
}

/// Holds the folder's snapshot against the program's `printed` schema, unless an error in `sink`
/// stops it.
pub(super) fn reconcile(
    printed: String,
    header: Option<&Nameplate>,
    request: &Request<'_>,
    sink: &mut Diagnostics,
) -> Result<Option<Chosen>, Diagnostic> {
    let mut blocks = Blocks::default();
    let mut live = upstream::read(&printed, Wanted::Likely(""), &mut blocks)?;
    import::require_a_match(request.only, &live)?;
    let globs: Vec<_> = request.only.iter().map(|pattern| Glob::new(pattern)).collect();
    let is_typed = |name: &String| globs.iter().any(|glob| glob.matches(name));
    let chosen = |release: &Release, imported| {
        let names = release.resources.keys().cloned();
        let wanted = names.clone().filter(|name| globs.is_empty() || is_typed(name)).collect();
        Chosen { imported, in_snapshot: names.collect(), wanted }
    };

    let mut only = request.only.to_vec();
    let files = release_files(request.into)?;
    if let Some(path) = files.values().next_back().filter(|_| !files.contains_key(request.release))
    {
        require_same_provider(
            &read_schema(path, Wanted::Likely(&live.provider), &mut blocks)?,
            &live,
            path,
        )?;
    }
    if let Some(path) = files.get(request.release) {
        let stored = read_schema(path, Wanted::Likely(&live.provider), &mut blocks)?;
        require_same_release(&stored, &live, &blocks, path)?;
        let lacks_some = live
            .resources
            .keys()
            .any(|name| is_typed(name) && !stored.resources.contains_key(name));
        let has_typo =
            globs.iter().any(|glob| !live.resources.keys().any(|name| glob.matches(name)));
        if header.is_some() && !lacks_some && !has_typo {
            return Ok(Some(chosen(&stored, None)));
        }
        // The snapshot grows, and loses nothing.
        only.extend(if stored.only.is_empty() { vec!["*".to_owned()] } else { stored.only });
    }
    let imported =
        import::add(&mut live, &blocks, header, &Request { only: &only, ..*request }, sink)?;
    Ok(imported.map(|imported| chosen(&live, Some(imported))))
}

fn require_same_provider(stored: &Release, live: &Release, path: &Path) -> Result<(), Diagnostic> {
    if stored.resources.is_empty()
        || stored.resources.keys().any(|name| live.resources.contains_key(name))
    {
        return Ok(());
    }
    let error = Diagnostic::error(Code::WrongFile, "it has no resource that this program has")
        .in_file(path);
    Err(error.help("give this provider's program, or a folder of its own for the other"))
}

/// Facts about another release would be wrong in silence.
fn require_same_release(
    stored: &Release,
    live: &Release,
    blocks: &Blocks,
    path: &Path,
) -> Result<(), Diagnostic> {
    for (name, schema) in &stored.resources {
        let difference = match live.resources.get(name) {
            None => format!("has no `{name}`"),
            Some(other) if !have_same_fields(blocks, schema.block, other.block) => {
                format!("has another `{name}`")
            }
            Some(_) => continue,
        };
        let message = format!("it does not describe this program, which {difference}");
        let help = "give the program of this release, or remove a snapshot that is wrong";
        return Err(Diagnostic::error(Code::WrongFile, message).in_file(path).help(help));
    }
    Ok(())
}

/// By name alone, since engines differ in what else they print.
fn have_same_fields(blocks: &Blocks, stored: BlockId, live: BlockId) -> bool {
    let stored_fields = blocks.fields(stored);
    let live_fields = blocks.fields(live);
    stored == live
        || stored_fields.len() == live_fields.len()
            && stored_fields.iter().zip(live_fields).all(|(a, b)| {
                let mut inner = a.shape.blocks().into_iter().zip(b.shape.blocks());
                a.name == b.name && inner.all(|((a, _), (b, _))| have_same_fields(blocks, *a, *b))
            })
}
