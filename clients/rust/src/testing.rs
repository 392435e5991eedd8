//! Starts servers for integration tests.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::{Client, Options};

/// A server in test mode, which stops when it is dropped. Its matches are in memory, unless it was
/// started with the flag `--data` or `--database`.
pub struct TestServer {
    /// Where it serves gRPC.
    pub address: String,
    /// The `HOST:PORT` where it serves HTTP.
    pub http_address: String,
    command: Command,
    child: Child,
}

impl TestServer {
    /// Runs `$AZUL_BIN`, or `azul` from PATH, on free ports with any further flags of
    /// `azul serve`. `AZUL_*` variables are not passed on.
    ///
    /// # Panics
    /// If the server does not start.
    pub fn start(flags: &[&str]) -> Self {
        let program = std::env::var_os("AZUL_BIN").filter(|name| !name.is_empty());
        let variables =
            std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"AZUL_"));
        let stored = flags
            .iter()
            .any(|flag| matches!(flag.split('=').next(), Some("--data" | "--database")));
        let mut command = Command::new(program.unwrap_or_else(|| "azul".into()));
        command
            .args(["serve", "--test-mode", "--port", "0", "--http-port", "0", "--json"])
            .args(["--exit-with-parent", "--log-level", "warning"])
            .args((!stored).then_some("--memory"))
            .args(flags)
            .env_clear()
            .envs(variables)
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        let child = spawn(&mut command);
        let mut server =
            Self { address: String::new(), http_address: String::new(), command, child };
        server.wait_until_ready();

        // A restart must use the same ports. The last flag of each name counts.
        server.command.arg("--http-port").args(server.http_address.rsplit(':').next());
        if !server.address.starts_with("unix:") {
            server.command.arg("--port").args(server.address.rsplit(':').next());
        }
        server
    }

    /// A client for this server. Call it inside a Tokio runtime.
    pub fn client(&self) -> Client {
        Client::new(Options { address: self.address.clone(), ..Options::default() })
            .expect("the server names its address")
    }

    /// Ends the server at once, as `kill -9` does.
    pub fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Kills the server if it is running, and starts it again on the same ports.
    ///
    /// # Panics
    /// If the server does not start.
    pub fn restart(&mut self) {
        self.kill();
        self.child = spawn(&mut self.command);
        self.wait_until_ready();
    }

    fn wait_until_ready(&mut self) {
        let stdout = BufReader::new(self.child.stdout.take().expect("stdout is piped"));
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)))
        });
        let ready = lines.recv_timeout(Duration::from_secs(60)).unwrap_or_default();
        // Two text fields of one line are not worth a JSON parser in every user's build.
        let field = |name| {
            let value = ready.split('"').skip_while(|&word| word != name).nth(2);
            value.expect("azul serve did not get ready").to_owned()
        };
        (self.address, self.http_address) = (field("grpc"), field("http"));
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        self.kill();
    }
}

fn spawn(command: &mut Command) -> Child {
    command.spawn().expect("cannot run azul; put it on PATH or name it in AZUL_BIN")
}
