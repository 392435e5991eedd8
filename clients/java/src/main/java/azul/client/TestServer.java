package azul.client;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A server in test mode, for integration tests. Its matches are in memory, unless it was started
 * with the flag --data or --database.
 */
public final class TestServer implements AutoCloseable {
  // Two text fields of one line are not worth a JSON parser in every user's build.
  private static final Pattern ADDRESSES =
      Pattern.compile("(?=.*\"grpc\":\\s*\"([^\"]+)\")(?=.*\"http\":\\s*\"([^\"]+)\")");

  private final ProcessBuilder builder;
  private final Client client;
  private Process process;
  private String address;
  private String httpAddress;

  private TestServer(List<String> command) throws IOException {
    builder = builderOf(command);
    run();
    var options = new Options().address(address);
    var words =
        command.stream().flatMap(word -> Stream.of(word.split("(?<=^--api-key)="))).toList();
    if (words.contains("--api-key")) {
      options.apiKey(words.get(words.lastIndexOf("--api-key") + 1));
    }
    client = new Client(options);

    // A restart must use the same ports. The last flag of each name counts.
    builder.command().addAll(List.of("--http-port", portOf(httpAddress)));
    if (!address.startsWith("unix:")) {
      builder.command().addAll(List.of("--port", portOf(address)));
    }
  }

  /**
   * Runs $AZUL_BIN, or azul from PATH, on free ports with any further flags of azul serve.
   * $AZUL_COMMAND can name a whole command, such as "uv tool run --from WHEEL azul". AZUL_*
   * variables are not passed on.
   */
  public static TestServer start(String... flags) throws IOException {
    var command = new ArrayList<>(program());
    command.addAll(List.of("serve", "--test-mode", "--port", "0", "--http-port", "0", "--json"));
    command.addAll(List.of("--exit-with-parent", "--log-level", "warning"));
    if (Stream.of(flags).noneMatch(flag -> flag.matches("--(data|database)(=.*)?"))) {
      command.add("--memory");
    }
    command.addAll(List.of(flags));
    return new TestServer(command);
  }

  /** Where it serves gRPC. */
  public String address() {
    return address;
  }

  /** The HOST:PORT where it serves HTTP. */
  public String httpAddress() {
    return httpAddress;
  }

  /** A client that is connected to it, with its API key. */
  public Client client() {
    return client;
  }

  /** Ends the server at once, as kill -9 does. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Kills the server if it is running, and starts it again on the same ports. */
  public void restart() throws IOException {
    kill();
    run();
  }

  /** Closes the client, and stops the server. */
  @Override
  public void close() {
    client.close();
    process.destroy();
    process.onExit().join();
  }

  /** Starts the process, and waits until it is ready. */
  private void run() throws IOException {
    try {
      process = builder.start();
    } catch (IOException cause) {
      throw new IOException("cannot run azul; put it on PATH or name it in AZUL_BIN", cause);
    }
    var limit =
        CompletableFuture.runAsync(
            process::destroyForcibly, CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES));
    var ready = ADDRESSES.matcher(String.valueOf(process.inputReader().readLine()));
    limit.cancel(false);
    if (!ready.find()) {
      kill();
      throw new IOException("azul serve did not get ready");
    }
    address = ready.group(1);
    httpAddress = ready.group(2);
  }

  /** A command's own Python is run directly, since only then can the server be killed. */
  private static List<String> program() throws IOException {
    String line = Options.variable("AZUL_COMMAND", "");
    if (line.isEmpty()) {
      return List.of(Options.variable("AZUL_BIN", "azul"));
    }
    line += " serve --print-python";
    boolean windows = System.getProperty("os.name").startsWith("Windows");
    var asking = builderOf(windows ? List.of("cmd", "/c", line) : List.of("sh", "-c", line));
    String python = asking.start().inputReader(StandardCharsets.UTF_8).readLine();
    if (python == null) {
      throw new IOException("cannot run AZUL_COMMAND");
    }
    return List.of(python, "-P", "-m", "azul");
  }

  private static ProcessBuilder builderOf(List<String> command) {
    var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().keySet().removeIf(name -> name.startsWith("AZUL_"));
    return builder;
  }

  private static String portOf(String address) {
    return address.substring(address.lastIndexOf(':') + 1);
  }
}
