import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/** Talks to the referee: one JSON message a line. Print your own logs to System.err. */
public final class Main {
  public static void main(String[] args) throws IOException {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var strategy = new Strategy();
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      Json message = Json.parse(line);
      if (message.has("start")) {
        // A new game. The message has your seat, the rules and a random seed.
        strategy = new Strategy();
        System.out.println("{\"ready\":{}}");
      } else if (message.has("turn")) {
        Json turn = message.get("turn");
        Json move = strategy.choose(turn);
        System.out.printf("{\"answer\":{\"turn\":%s,\"move\":%s}}%n", turn.get("number"), move);
      }
      System.out.flush();
    }
  }
}
