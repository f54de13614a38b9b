//! Adds to one release what another has more.

use crate::folder::Folder;
use crate::glob::Glob;
use crate::model::{Attribute, BlockId, Blocks, Linker, SchemaFault};

/// Only the resources that `headings` match are touched. A field that both have keeps the type that
/// `base` gives it.
pub(super) fn widen(
    base: &mut Folder,
    other: &Folder,
    headings: &[Glob],
) -> Result<(), SchemaFault> {
    let Some(release) = base.releases.get_mut(&base.header.release.value) else { return Ok(()) };
    release.settings.extend(other.current().settings.iter().cloned());
    release.settings.sort();
    release.settings.dedup();

    base.blocks.start_release();
    for (name, schema) in &other.current().resources {
        if !headings.iter().any(|heading| heading.matches(name)) {
            continue;
        }
        let known = release.resources.get(name).map(|known| known.block);
        let block = union(&mut Linker::new(&mut base.blocks), known, &other.blocks, schema.block)?;
        release.resources.entry(name.clone()).or_insert_with(|| schema.clone()).block = block;
    }
    Ok(())
}

type Pair = (Option<BlockId>, BlockId);

/// The block with the fields of `known` and of `other`, which is one of `others`.
fn union(
    linker: &mut Linker<'_, Pair>,
    known: Option<BlockId>,
    others: &Blocks,
    other: BlockId,
) -> Result<BlockId, SchemaFault> {
    linker.link((known, other), |linker| {
        let mut fields = known.map_or(Vec::new(), |known| linker.blocks.fields(known).to_vec());
        for theirs in others.fields(other) {
            match fields.iter_mut().find(|own| own.name == theirs.name) {
                Some(own) if own.shape.to_string() == theirs.shape.to_string() => {
                    let mut inner = theirs.shape.blocks().into_iter();
                    own.shape = own.shape.try_map(&mut |known| match inner.next() {
                        Some((other, _)) => union(linker, Some(*known), others, *other),
                        None => Ok(*known),
                    })?;
                }
                Some(_) => {}
                None => {
                    let shape =
                        theirs.shape.try_map(&mut |other| union(linker, None, others, *other))?;
                    fields.push(Attribute { shape, ..theirs.clone() });
                }
            }
        }
        Ok(fields)
    })
}
