//! The other processes of this provider in one Pulumi update, whose records the delete guard counts
//! too.

use std::io;
use std::sync::Arc;

use schema_judge::inquiry;
use schema_plugin::folder::Watched;
use schema_plugin::pulumi::peers::Peers;

use crate::host::Host;

/// Answers the others for as long as the folder is kept. It does nothing if no type is guarded.
pub(crate) fn listen(host: &Arc<Host>, engine_address: &str) -> io::Result<Option<Watched>> {
    if !host.types.values().any(|served| served.table.guards_deletes()) {
        return Ok(None);
    }
    let own = host.clone();
    let (peers, folder) = Peers::join(engine_address, move |question| {
        inquiry::answer(question, |type_name, doomed| {
            let served = own.types.get(type_name)?;
            Some((served.table, served.ledger.rivals_of(served.table, doomed)))
        })
    })?;
    host.peers.get_or_init(|| peers);
    Ok(Some(folder))
}
