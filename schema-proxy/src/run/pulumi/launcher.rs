//! What the engine starts in a plugin's place. It starts the real one, and gives the engine a port
//! of `run`'s, which has the rules.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use schema_plugin::launch::listen;
use schema_plugin::pulumi::home::{self, Installed};
use schema_plugin::pulumi::{plugin, relay};
use schema_plugin::supervised::exit_code;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::watch;

use crate::messages::{Failure, cannot, refused};
use crate::pulumi::launching::{self, ACTION, Launched};
use crate::pulumi::{Package, Rules, Session, Update};

/// Beside each launcher, it links to the socket of its run.
pub(super) const SOCKET_LINK: &str = ".schema-proxy-socket";

/// A launcher's first line to its run. The answer is a port, and its last line says how the plugin
/// has ended.
#[derive(Serialize, Deserialize)]
struct Started {
    program: PathBuf,
    port: u16,
    engine_process: i32,
    engine_address: String,
    environment: String,
}

/// Where the link to the real program lies.
pub(super) fn upstream_link(launcher: &Path) -> PathBuf {
    let name = launcher.file_name().unwrap_or_default().to_string_lossy();
    launcher.with_file_name(format!(".upstream-{name}"))
}

pub(crate) fn is_launcher(own_path: &Path) -> bool {
    upstream_link(own_path).is_symlink()
}

pub(crate) fn launch(own_path: &Path) -> Result<ExitCode, Failure> {
    launching::block_on(start(own_path))
}

async fn start(own_path: &Path) -> Result<ExitCode, Failure> {
    let links = [upstream_link(own_path), own_path.with_file_name(SOCKET_LINK)]
        .map(|link| link.read_link());
    let [Ok(program), Ok(socket)] = links else {
        return Err(refused("only `schema-proxy run` sets this program up as a plugin"));
    };
    let mut run = BufReader::new(
        UnixStream::connect(socket).await.map_err(|_| refused("its `run` has ended"))?,
    );

    let launched = Launched::start(&program).await?;
    let name = program.display().to_string();
    let started = Started {
        program,
        port: launched.port(),
        engine_process: launched.update.process,
        engine_address: launched.update.address.clone(),
        environment: launched.environment.clone(),
    };
    let line = serde_json::to_string(&started).map_err(cannot(ACTION))? + "\n";
    let mut own_port = String::new();
    _ = run.write_all(line.as_bytes()).await;
    _ = run.read_line(&mut own_port).await;
    let own_port: u16 = own_port
        .trim()
        .parse()
        .map_err(|_| refused(format!("`run` cannot serve {name}: {}", own_port.trim())))?;
    let status = launched.hand_over(own_port).await?;
    _ = run.write_all(format!("{name} ended ({status})\n").as_bytes()).await;
    Ok(exit_code(status))
}

/// The other end, in `run`.
pub(super) async fn serve_all(listener: UnixListener, session: Arc<Session>) {
    while let Ok((stream, _)) = listener.accept().await {
        let session = session.clone();
        tokio::spawn(async move {
            let mut launcher = BufReader::new(stream);
            if let Err(cause) = serve(&mut launcher, session).await {
                _ = launcher.write_all(format!("{cause}\n").as_bytes()).await;
            }
        });
    }
}

async fn serve(launcher: &mut BufReader<UnixStream>, session: Arc<Session>) -> Result<(), Failure> {
    let mut line = String::new();
    launcher.read_line(&mut line).await.map_err(cannot(ACTION))?;
    let Started { program, port, engine_process, engine_address, environment } =
        serde_json::from_str(&line).map_err(cannot(ACTION))?;
    if home::is_language_host(&program) {
        let own_port = session.aliases.relay_language_host(&format!("127.0.0.1:{port}")).await;
        let answer = format!("{}\n", own_port.map_err(cannot(ACTION))?);
        return launcher.write_all(answer.as_bytes()).await.map_err(cannot(ACTION));
    }
    let name = home::plugin_name(&program).unwrap_or_default().to_owned();
    let version = program.parent().and_then(Installed::at).map(|installed| installed.version);

    let (ending, watched_ending) = watch::channel(None);
    let connection = plugin::connect(port, watched_ending).await?;
    let update = Update { process: engine_process, address: engine_address };
    let package = Package { name, version, program, parameter: None };
    let rules = Rules::new(session, update, connection.clone(), package, environment);
    let (listener, own_port) = listen().await.map_err(cannot(ACTION))?;
    launcher.write_all(format!("{own_port}\n").as_bytes()).await.map_err(cannot(ACTION))?;

    // The engine's connection outlives the listener, so each later call learns what became of the
    // plugin.
    let serving = tokio::spawn(relay::serve(listener, connection, rules.into()));
    line.clear();
    _ = launcher.read_line(&mut line).await;
    ending.send_replace(Some(if line.is_empty() {
        "the plugin was killed".into()
    } else {
        line.trim().to_owned()
    }));
    serving.abort();
    Ok(())
}
