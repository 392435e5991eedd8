import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Is the simulator right (--vectors), and how fast is it (--bench)? */
final class Checks {
  private static final SplittableRandom RANDOM = new SplittableRandom(1);

  /** Reads the lines of azul vectors, and returns the exit code. */
  static int checkVectors(Iterator<String> lines) {
    int checked = 0;
    while (lines.hasNext()) {
      String line = lines.next();
      if (line.isBlank()) {
        continue;
      }
      checked++;
      try {
        checkVector(new Json(line));
      } catch (RuntimeException error) {
        System.err.println("Vector " + checked + " differs: " + error.getMessage());
        System.err.println("  in " + line.split("\"moves\"")[0]);
        return 1;
      }
    }
    System.out.println(checked + " vectors agree");
    return 0;
  }

  static void bench(int games) {
    Game start = new Game(Notation.readRules("official", new Layout()), new Board(), new Board());
    double moves = 0;
    double points = 0;
    long began = System.nanoTime();
    for (int i = 0; i < games; i++) {
      Game game = start.copy();
      moves += game.playout(RANDOM);
      points += game.boards[0].score + game.boards[1].score;
    }
    System.out.printf(
        Locale.ROOT,
        "{\"moves_per_s\": %.0f, \"mean_moves\": %.2f, \"mean_score\": %.3f}%n",
        moves * 1e9 / (System.nanoTime() - began),
        moves / games,
        points / games / 2);
  }

  private static void checkVector(Json vector) {
    String position = vector.get("position").text();
    Game game = Notation.readPosition(position, new Layout(vector.get("layout")));
    expect("the position", Notation.writePosition(game), position);
    checkMoves(game, vector.get("moves").items());
    int length = 0;
    for (Json count : vector.get("counts").items()) {
      length++;
      expect("the sequences of length " + length, sequences(game, length), count.text());
    }
    if (game.phase == Game.Phase.OVER) {
      checkResult(game, vector.get("result"));
    } else if (game.phase == Game.Phase.DEAL) {
      checkDeal(game, vector.get("deal"));
    }
  }

  private static void checkDeal(Game game, Json deal) {
    Game right = Notation.readPosition(deal.get("position").text(), game.rules.layout());
    Game given = game.copy();
    int factory = 0;
    int extraColor = Game.NONE;
    for (String word : texts(deal.get("factories"))) {
      String[] parts = word.split("\\+");
      Notation.readSource(given, factory++, parts[0]);
      extraColor = parts.length > 1 ? Notation.COLORS.indexOf(parts[1]) : extraColor;
    }
    given.setUp(extraColor);
    String found = Notation.writeFactories(given);
    expect("the factories after a deal", found, Notation.writeFactories(right));
    game.deal(RANDOM);
    expect("a deal", undealt(game), undealt(right));
  }

  private static void checkMoves(Game game, List<Json> listed) {
    List<Move> moves = game.legalMoves();
    List<String> right = listed.stream().map(entry -> entry.get("move").text()).toList();
    expect("the legal moves", moves, right);
    for (int i = 0; i < moves.size(); i++) {
      String position = Notation.writePosition(after(game, moves.get(i)));
      expect("after " + moves.get(i), position, listed.get(i).get("position").text());
      Move drawn = game.randomMove(RANDOM);
      if (!moves.contains(drawn)) {
        expect("a random move", drawn, right);
      }
    }
  }

  private static void checkResult(Game game, Json result) {
    var scores = Arrays.stream(game.boards).map(board -> board.score).toList();
    var winners = IntStream.range(0, game.boards.length).filter(game::wins).boxed().toList();
    expect("the scores", scores, texts(result.get("scores")));
    expect("the winners", winners, texts(result.get("winners")));
    String otherwise = Game.total(game.bag) + Game.total(game.lid) > 0 ? "round_limit" : "no_tiles";
    String ending = game.hasCompleteRow() ? "row_completed" : otherwise;
    expect("the ending", ending, result.get("ending").text());
  }

  private static List<String> texts(Json array) {
    return array.items().stream().map(Json::text).toList();
  }

  private static void expect(String what, Object found, Object right) {
    if (!found.toString().equals(right.toString())) {
      throw new IllegalStateException(what + "\n  found    " + found + "\n  expected " + right);
    }
  }

  private static Game after(Game game, Move move) {
    Game next = game.copy();
    next.play(move);
    return next;
  }

  private static long sequences(Game game, int length) {
    if (length == 1) {
      return game.legalMoves().size();
    }
    return game.legalMoves().stream().mapToLong(it -> sequences(after(game, it), length - 1)).sum();
  }

  /**
   * What all deals have in common: each factory's size, and the position with tiles put back. With
   * special factories, only their number and the sum of bag and lid are the same each time.
   */
  private static String undealt(Game game) {
    int[] sizes = new int[game.factories()];
    for (int factory = 0; factory < sizes.length; factory++) {
      for (int color = 0; color < 5; color++) {
        sizes[factory] += game.tiles(factory, color);
        game.bag[color] += game.removeTiles(factory, color);
      }
    }
    if (game.rules.specialFactories()) {
      sizes = new int[] {Notation.writeFactories(game).split(":").length - 1};
      Arrays.setAll(game.bag, color -> game.bag[color] + game.lid[color]);
      game.lid = new int[5];
      game.specials = new byte[10];
    }
    return Arrays.toString(sizes) + " " + Notation.writePosition(game);
  }
}
