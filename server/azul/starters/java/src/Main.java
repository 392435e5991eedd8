import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;

/** Talks to the referee: one JSON message a line. Print your own logs to System.err. */
public final class Main {
  private static final String SAMPLE_TURN =
      """
      {"number": 0, "seconds": 0.1, "state": {"position": "azul1 official 1 draft 1 1 \
      BBYW/YYRW/BYRK/YYKW/BBRK * 15,14,17,17,17 0,0,0,0,0 \
      0:-/-/-/-/-:...../...../...../...../.....:- 0:-/-/-/-/-:...../...../...../...../.....:-"}}""";

  public static void main(String[] args) {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    Iterator<String> lines = in.lines().iterator();
    switch (readArguments(args)) {
      case "" -> play(lines, () -> new Strategy()::choose);
      case "--search" -> play(lines, () -> Search::search);
      case "--vectors" -> System.exit(Checks.checkVectors(lines));
      case "--bench" -> Checks.bench(200_000);
      default -> {
        System.err.println("The flags are --search, --vectors and --bench.");
        System.exit(2);
      }
    }
  }

  /** Sets the options from arguments such as c=1.4, and returns the flag, if any. */
  private static String readArguments(String[] args) {
    String flag = "";
    for (String word : args) {
      String[] parts = word.split("=", 2);
      if (word.startsWith("-")) {
        flag = word;
      } else if (word.matches(".+=[-+]?\\d*\\.?\\d+(e[-+]?\\d+)?")
          && Strategy.OPTIONS.containsKey(parts[0])) {
        Strategy.OPTIONS.put(parts[0], Double.valueOf(parts[1]));
      } else {
        System.err.println(word + " is not NAME=NUMBER for one of the options in Strategy.java.");
        System.exit(2);
      }
    }
    return flag;
  }

  private static void play(Iterator<String> lines, Supplier<Function<Turn, Answer>> newStrategy) {
    var strategy = newStrategy.get();
    var random = new SplittableRandom(0);
    var layout = new Layout();
    // Java runs code slowly the first time. This rehearsal keeps that off the first move's clock.
    reply(new Json(SAMPLE_TURN), layout, strategy, random);
    while (lines.hasNext()) {
      Json message = new Json(lines.next());
      Json start = message.get("start");
      Json turn = message.get("turn");
      if (start.exists()) {
        strategy = newStrategy.get();
        random = new SplittableRandom(Long.parseUnsignedLong(start.get("rngSeed").text()));
        layout = new Layout(start.get("layout"));
        System.out.println("{\"ready\":{\"understands\":[\"layout\",\"special_factories\"]}}");
      } else if (turn.exists()) {
        System.out.println(reply(turn, layout, strategy, random));
      }
      System.out.flush();
    }
  }

  private static String reply(
      Json turn, Layout layout, Function<Turn, Answer> strategy, SplittableRandom random) {
    Game game = Notation.readPosition(turn.get("state").get("position").text(), layout);
    Json clock = turn.get("seconds");
    double seconds = clock.exists() ? Double.parseDouble(clock.text()) : Double.POSITIVE_INFINITY;
    Answer answer = strategy.apply(new Turn(game, seconds, random));
    return String.format(
        "{\"answer\":{\"turn\":%s,\"move\":\"%s\",\"value\":%s,\"note\":%s}}",
        turn.get("number").text(),
        answer.move(),
        Double.isFinite(answer.value()) ? answer.value() : null,
        Json.quote(answer.note()));
  }
}
