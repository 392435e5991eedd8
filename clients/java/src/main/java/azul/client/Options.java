package azul.client;

import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptor;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How to reach a server. The defaults suit a server on this machine. */
public final class Options {
  /** Far above the largest Replay, which gRPC's own limit of 4 MiB would refuse. */
  private static final int LARGEST_REPLY = 64 << 20;

  String address = variable("AZUL_SERVER", "127.0.0.1:50051");
  Duration retryFor = Duration.ofMinutes(1);
  private String apiKey = variable("AZUL_API_KEY", "");
  private ChannelCredentials security = InsecureChannelCredentials.create();
  private final List<ClientInterceptor> interceptors = new ArrayList<>();

  /** HOST:PORT, or unix:PATH on Linux; $AZUL_SERVER or 127.0.0.1:50051 by default. */
  public Options address(String address) {
    this.address = address;
    return this;
  }

  /** The key that the server asks for; $AZUL_API_KEY by default. */
  public Options apiKey(String apiKey) {
    this.apiKey = apiKey;
    return this;
  }

  /** Encrypts the connection, trusting the JVM's authorities. */
  public Options tls() {
    security = TlsChannelCredentials.create();
    return this;
  }

  /** Encrypts the connection, trusting only the certificates of a PEM file. */
  public Options tls(Path ca) throws IOException {
    security = TlsChannelCredentials.newBuilder().trustManager(ca.toFile()).build();
    return this;
  }

  /**
   * How long an outage may last before a call gives up; a minute by default, and at most five
   * seconds until the server has answered once.
   */
  public Options retryFor(Duration retryFor) {
    this.retryFor = retryFor;
    return this;
  }

  /** Adds an interceptor, which sees every attempt of a call. The one added last runs first. */
  public Options intercept(ClientInterceptor interceptor) {
    interceptors.add(interceptor);
    return this;
  }

  ManagedChannel open() {
    if (!address.matches("unix:.+|[^/\\s]+:\\d+")) {
      throw AzulException.invalid('"' + address + "\" is not HOST:PORT or unix:PATH");
    }
    String key = apiKey.strip();
    if (!key.matches("[ -~]*")) {
      throw AzulException.invalid("an API key must be printable ASCII");
    }
    var headers = new Metadata();
    // A server keeps a client that does not say this from a game whose moves it could not read.
    headers.put(header("azul-understands"), "special_factories");
    if (!key.isEmpty()) {
      headers.put(header("authorization"), "Bearer " + key);
    }
    boolean unix = address.startsWith("unix:");
    String target = unix ? "unix://" + Path.of(address.substring(5)).toUri().getRawPath() : address;
    var builder = Grpc.newChannelBuilder(target, security);
    if (unix) {
      builder.overrideAuthority("localhost");
    }
    return builder
        .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
        .intercept(interceptors)
        .maxInboundMessageSize(LARGEST_REPLY)
        .keepAliveTime(15, TimeUnit.SECONDS)
        .keepAliveTimeout(10, TimeUnit.SECONDS)
        .build();
  }

  private static Metadata.Key<String> header(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  static String variable(String name, String otherwise) {
    String value = System.getenv(name);
    return value == null || value.isEmpty() ? otherwise : value;
  }
}
