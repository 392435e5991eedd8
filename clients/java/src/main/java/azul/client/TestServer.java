package azul.client;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A server for integration tests: in test mode, with its matches in memory. */
public final class TestServer implements AutoCloseable {
  // One text field of one line is not worth a JSON parser in every user's build.
  private static final Pattern ADDRESS = Pattern.compile("\"grpc\":\\s*\"([^\"]+)\"");

  private final Process process;
  private final String address;
  private final Client client;

  private TestServer(Process process, String address) {
    this.process = process;
    this.address = address;
    this.client = new Client(new Options().address(address));
  }

  /**
   * Runs $AZUL_BIN, or azul from PATH, on a free port with any further flags of azul serve. AZUL_*
   * variables are not passed on.
   */
  public static TestServer start(String... flags) throws IOException {
    var command = new ArrayList<>(List.of(Options.variable("AZUL_BIN", "azul"), "serve"));
    command.addAll(
        List.of("--test-mode", "--port", "0", "--memory", "--json", "--exit-with-parent"));
    command.addAll(List.of("--log-level", "warning"));
    command.addAll(List.of(flags));
    var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().keySet().removeIf(name -> name.startsWith("AZUL_"));
    Process process;
    try {
      process = builder.start();
    } catch (IOException cause) {
      throw new IOException("cannot run azul; put it on PATH or name it in AZUL_BIN", cause);
    }
    var limit =
        CompletableFuture.runAsync(
            process::destroyForcibly, CompletableFuture.delayedExecutor(1, TimeUnit.MINUTES));
    var ready = ADDRESS.matcher(String.valueOf(process.inputReader().readLine()));
    limit.cancel(false);
    if (!ready.find()) {
      process.destroy();
      throw new IOException("azul serve did not get ready");
    }
    return new TestServer(process, ready.group(1));
  }

  /** Where it serves gRPC. */
  public String address() {
    return address;
  }

  /** A client that is connected to it. */
  public Client client() {
    return client;
  }

  /** Stops the server. */
  @Override
  public void close() {
    client.close();
    process.destroy();
    process.onExit().join();
  }
}
