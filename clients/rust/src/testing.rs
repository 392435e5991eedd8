//! Starts servers for integration tests.

use std::ffi::OsStr;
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
    api_key: Option<String>,
    command: Command,
    child: Child,
}

impl TestServer {
    /// Runs `$AZUL_BIN`, or `azul` from PATH, on free ports with any further flags of
    /// `azul serve`. `$AZUL_COMMAND` can name a whole command, such as
    /// `uv tool run --from WHEEL azul`. `AZUL_*` variables are not passed on.
    ///
    /// # Panics
    /// If the server does not start.
    pub fn start(flags: &[&str]) -> Self {
        let stored = flags
            .iter()
            .any(|flag| matches!(flag.split('=').next(), Some("--data" | "--database")));
        let mut command = azul();
        command
            .args(["serve", "--test-mode", "--port", "0", "--http-port", "0", "--json"])
            .args(["--exit-with-parent", "--log-level", "warning"])
            .args((!stored).then_some("--memory"))
            .args(flags)
            .stdin(Stdio::null())
            .stdout(Stdio::piped());
        let api_key = (0..flags.len()).rev().find_map(|at| match flags[at] {
            "--api-key" => flags.get(at + 1).copied(),
            flag => flag.strip_prefix("--api-key="),
        });
        let (api_key, child) = (api_key.map(String::from), spawn(&mut command));
        let mut server =
            Self { address: String::new(), http_address: String::new(), api_key, command, child };
        server.wait_until_ready();

        // A restart must use the same ports. The last flag of each name counts.
        server.command.arg("--http-port").args(server.http_address.rsplit(':').next());
        if !server.address.starts_with("unix:") {
            server.command.arg("--port").args(server.address.rsplit(':').next());
        }
        server
    }

    /// A client for this server, with its API key. Call it inside a Tokio runtime.
    pub fn client(&self) -> Client {
        let mut options = Options { address: self.address.clone(), ..Options::default() };
        options.api_key = self.api_key.clone().unwrap_or(options.api_key);
        Client::new(options).expect("the server names its address")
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

/// A command's own Python is run directly, since only then can the server be killed.
fn azul() -> Command {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let Some(mut line) = variable("AZUL_COMMAND") else {
        return without_variables(variable("AZUL_BIN").unwrap_or_else(|| "azul".into()));
    };
    line.push(" serve --print-python");
    let (shell, flag) = if cfg!(windows) { ("cmd", "/c") } else { ("sh", "-c") };
    let asked = without_variables(shell).arg(flag).arg(line).stderr(Stdio::inherit()).output();
    let said =
        asked.ok().filter(|output| output.status.success()).expect("cannot run AZUL_COMMAND");
    let mut command = without_variables(String::from_utf8_lossy(&said.stdout).trim());
    command.args(["-P", "-m", "azul"]);
    command
}

fn without_variables(program: impl AsRef<OsStr>) -> Command {
    let variables =
        std::env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"AZUL_"));
    let mut command = Command::new(program);
    command.env_clear().envs(variables);
    command
}

fn spawn(command: &mut Command) -> Child {
    command.spawn().expect("cannot run azul; put it on PATH or name it in AZUL_BIN")
}
