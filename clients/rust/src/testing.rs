//! Starts servers for integration tests.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::{Client, Options};

/// A server in test mode, with its matches in memory. It stops when it is dropped.
pub struct TestServer {
    /// Where it serves gRPC.
    pub address: String,
    child: Child,
}

impl TestServer {
    /// Runs `$AZUL_BIN`, or `azul` from PATH, on a free port with any further flags of
    /// `azul serve`. `AZUL_*` variables are not passed on.
    ///
    /// # Panics
    /// If the server does not start.
    pub fn start(flags: &[&str]) -> Self {
        let program = std::env::var_os("AZUL_BIN").filter(|name| !name.is_empty());
        let variables =
            std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"AZUL_"));
        let mut child = Command::new(program.unwrap_or_else(|| "azul".into()))
            .args(["serve", "--test-mode", "--port", "0", "--memory", "--json"])
            .args(["--exit-with-parent", "--log-level", "warning"])
            .args(flags)
            .env_clear()
            .envs(variables)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .expect("cannot run azul; put it on PATH or name it in AZUL_BIN");
        let stdout = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut server = Self { address: String::new(), child };

        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)))
        });
        let ready = lines.recv_timeout(Duration::from_secs(60)).unwrap_or_default();
        // One text field of one line is not worth a JSON parser in every user's build.
        let address = ready.split('"').skip_while(|&word| word != "grpc").nth(2);
        server.address = address.expect("azul serve did not get ready").into();
        server
    }

    /// A client for this server. Call it inside a Tokio runtime.
    pub fn client(&self) -> Client {
        Client::new(Options { address: self.address.clone(), ..Options::default() })
            .expect("the server names its address")
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
