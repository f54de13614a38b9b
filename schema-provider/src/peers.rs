//! The other processes of this provider in one Pulumi update, whose records the delete guard counts
//! too. Each version and each configuration of a provider is a process of its own.
//!
//! They find each other by a socket that is named after the engine's address. A question and its
//! answer are JSON, and nothing is written to the disk.

use std::io;
use std::path::Path;
use std::sync::Arc;

use schema_judge::{Record, Standing};
use schema_plugin::folder::{Watched, all_private_folders};
use schema_runtime::{Map, Resource, Value};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};

use crate::host::Host;

const STANDINGS: [(&str, Standing); 4] = [
    ("kept", Standing::Kept),
    ("written", Standing::Written),
    ("failed", Standing::Failed),
    ("doomed", Standing::Doomed),
];

/// Answers the others for as long as the folder is kept. It does nothing if no type is guarded.
pub(crate) fn listen(host: &Arc<Host>, engine_address: &str) -> io::Result<Option<Watched>> {
    if !host.types.values().any(|served| served.table.guards_deletes()) {
        return Ok(None);
    }
    let folder = Watched::private_folder()?;
    let port = engine_address.rsplit(':').next().and_then(|port| port.parse::<u16>().ok());
    let socket = folder.path().join(format!("guard-{}", port.unwrap_or_default()));
    let listener = UnixListener::bind(&socket)?;
    host.guard_socket.get_or_init(|| socket);
    let host = host.clone();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(answer(host.clone(), stream));
        }
    });
    Ok(Some(folder))
}

/// The records that may have the object of `doomed`, in every process but the one at `own_socket`.
pub(crate) async fn rivals_of(
    own_socket: &Path,
    table: &Resource<'_>,
    doomed: &Record,
) -> io::Result<Vec<Record>> {
    let question = Value::List(vec![table.name().into(), written(table, doomed)]);
    let mut rivals = Vec::new();
    for folder in all_private_folders() {
        let socket = folder.join(own_socket.file_name().unwrap_or_default());
        if socket == own_socket {
            continue;
        }
        let Ok(mut stream) = UnixStream::connect(socket).await else { continue };
        send(&mut stream, &question).await?;
        for record in receive(&mut stream).await? {
            rivals.push(read(&record)?);
        }
    }
    Ok(rivals)
}

async fn answer(host: Arc<Host>, mut stream: UnixStream) -> io::Result<()> {
    let [type_name, doomed] = &receive(&mut stream).await?[..] else { return Err(garbled()) };
    let mut rivals = Vec::new();
    // Another provider, or another release of this one, may lack the type.
    if let Some(served) = type_name.as_str().and_then(|name| host.types.get(name)) {
        let found = served.ledger.rivals_of(served.table, &read(doomed)?);
        rivals.extend(found.iter().map(|rival| written(served.table, rival)));
    }
    send(&mut stream, &Value::List(rivals)).await
}

async fn send(stream: &mut UnixStream, list: &Value) -> io::Result<()> {
    stream.write_all(list.to_json().as_bytes()).await?;
    stream.shutdown().await
}

async fn receive(stream: &mut UnixStream) -> io::Result<Vec<Value>> {
    let mut text = String::new();
    stream.read_to_string(&mut text).await?;
    let list = Value::from_json(&text).map_err(|_| garbled())?;
    list.as_list().map(<[Value]>::to_vec).ok_or_else(garbled)
}

fn garbled() -> io::Error {
    io::Error::other("another process of this provider cannot be understood")
}

fn written(table: &Resource<'_>, record: &Record) -> Value {
    let standing = STANDINGS.iter().find(|(_, standing)| *standing == record.standing);
    let text = |text: Option<&str>| text.map(Value::from).unwrap_or_default();
    Value::Map(Map::from([
        ("urn".to_owned(), text(record.address.as_deref())),
        ("id".to_owned(), text(record.id.as_deref())),
        ("schema_version".to_owned(), table.version().to_string().into()),
        ("state".to_owned(), Value::Map(record.state.clone())),
        ("settings".to_owned(), Value::Map(record.settings.clone())),
        ("standing".to_owned(), text(standing.map(|(word, _)| *word))),
    ]))
}

fn read(record: &Value) -> io::Result<Record> {
    let members = |name| record.get(name).as_map().cloned().ok_or_else(garbled);
    let text = |name| record.get(name).as_str().map(str::to_owned);
    let standing = STANDINGS.iter().find(|(word, _)| record.get("standing").as_str() == Some(word));
    Ok(Record {
        address: text("urn"),
        id: text("id"),
        schema_version: text("schema_version").and_then(|version| version.parse().ok()),
        ..Record::new(members("state")?, members("settings")?, standing.ok_or_else(garbled)?.1)
    })
}
