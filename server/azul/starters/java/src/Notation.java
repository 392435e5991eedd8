import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.IntUnaryOperator;

/** Positions as text, the way every azul command writes them. */
final class Notation {
  static final String COLORS = "BYRKW";
  private static final String ON_SHIELD = "-BYRKW*"; // from NONE to MARKER
  private static final List<String> SPECIALS =
      List.of(
          "", "extra:", "pull_B:", "pull_Y:", "pull_R:", "pull_K:", "pull_W:", "keep:", "split:",
          "shield:");

  static Game readPosition(String text, Layout layout) {
    String[] fields = text.split(" ");
    Board[] boards = new Board[fields.length - 10];
    Arrays.setAll(boards, seat -> readBoard(fields[10 + seat]));
    Game game = new Game(readRules(fields[1], layout), boards);
    game.round = Integer.parseInt(fields[2]);
    game.phase = Game.Phase.valueOf(fields[3].toUpperCase(Locale.ROOT));
    game.toMove = Integer.parseInt(fields[4]) - 1;
    game.starter = Integer.parseInt(fields[5]) - 1;
    String[] factories = fields[6].split("/");
    for (int factory = 0; factory < factories.length; factory++) {
      readSource(game, factory, factories[factory]);
    }
    readSource(game, Game.CENTER, fields[7]);
    for (int color = 0; color < 5; color++) {
      game.bag[color] = Integer.parseInt(fields[8].split(",")[color]);
      game.lid[color] = Integer.parseInt(fields[9].split(",")[color]);
    }
    game.markerInCenter = fields[7].startsWith("*");
    for (int seat = 0; seat < boards.length; seat++) {
      String[] parts = fields[10 + seat].split(":shield=");
      if (parts.length > 1) {
        game.shieldHolder = seat;
        game.onShield = ON_SHIELD.indexOf(parts[1]) - 1;
      }
    }
    return game;
  }

  /** A factory as in keep:BBY, or the center. */
  static void readSource(Game game, int source, String text) {
    String label = text.substring(0, text.indexOf(':') + 1);
    game.specials[source] = (byte) SPECIALS.indexOf(label);
    for (int color = 0; color < 5; color++) {
      game.addTiles(source, color, count(text.substring(label.length()), color));
    }
  }

  static String writeFactories(Game game) {
    var factories = new StringJoiner("/");
    for (int at = 0; at < game.factories(); at++) {
      int factory = at;
      String tiles = writeTiles(color -> game.tiles(factory, color), false);
      factories.add(SPECIALS.get(game.specials[factory]) + tiles);
    }
    return factories.toString();
  }

  /** Give the result to azul analyze or azul ask, to see where your search has got to. */
  static String writePosition(Game game) {
    var fields = new StringJoiner(" ").add("azul1").add(game.rules.text());
    fields.add(game.round + " " + game.phase.name().toLowerCase(Locale.ROOT));
    fields.add((game.toMove + 1) + " " + (game.starter + 1));
    fields.add(writeFactories(game));
    fields.add(writeTiles(color -> game.tiles(Game.CENTER, color), game.markerInCenter));
    fields.add(writeCounts(game.bag)).add(writeCounts(game.lid));
    for (int seat = 0; seat < game.boards.length; seat++) {
      boolean marker = !game.markerInCenter && game.starter == seat && game.onShield != Game.MARKER;
      String shield = ":shield=" + ON_SHIELD.charAt(game.onShield + 1);
      fields.add(writeBoard(game.boards[seat], marker) + (game.shieldHolder == seat ? shield : ""));
    }
    return fields.toString();
  }

  static Game.Rules readRules(String text, Layout layout) {
    boolean house = text.startsWith("house");
    String[] limit = text.split("max_rounds=");
    return new Game.Rules(
        house ? !text.contains("=lid") : text.contains("=bag"),
        house ? !text.contains("=keep") : text.contains("=return"),
        house ? !text.contains("=free") : text.contains("=forced"),
        text.contains("=special"),
        limit.length > 1 ? Integer.parseInt(limit[1]) : 100,
        layout,
        text);
  }

  private static int count(String tiles, int color) {
    return tiles.length() - tiles.replace(COLORS.substring(color, color + 1), "").length();
  }

  private static Board readBoard(String text) {
    String[] parts = text.split(":");
    String[] lines = parts[1].split("/");
    String[] wall = parts[2].split("/");
    Board board = new Board();
    board.score = Integer.parseInt(parts[0]);
    for (int row = 0; row < 5; row++) {
      for (int column = 0; column < 5; column++) {
        int color = COLORS.indexOf(wall[row].charAt(column));
        if (color >= 0) {
          board.setWall(row, column, color);
        }
      }
      int color = Math.max(COLORS.indexOf(lines[row].charAt(0)), 0);
      board.setLine(row, color, count(lines[row], color));
    }
    Arrays.setAll(board.floor, color -> count(parts[3], color));
    board.floorSpaces = parts[3].equals("-") ? 0 : Math.min(parts[3].length(), 7);
    return board;
  }

  private static String writeTiles(IntUnaryOperator counts, boolean marker) {
    var text = new StringBuilder(marker ? "*" : "");
    for (int color = 0; color < 5; color++) {
      text.append(COLORS.substring(color, color + 1).repeat(counts.applyAsInt(color)));
    }
    return text.isEmpty() ? "-" : text.toString();
  }

  private static String writeCounts(int[] tiles) {
    return tiles[0] + "," + tiles[1] + "," + tiles[2] + "," + tiles[3] + "," + tiles[4];
  }

  private static String writeBoard(Board board, boolean marker) {
    var lines = new StringJoiner("/");
    var wall = new StringBuilder();
    for (int row = 0; row < 5; row++) {
      int color = board.lineColor[row];
      int count = board.lineCount[row];
      lines.add(writeTiles(any -> any == color ? count : 0, false));
      wall.append(row == 0 ? ':' : '/');
      for (int column = 0; column < 5; column++) {
        wall.append(".BYRKW".charAt(board.wall(row, column) + 1));
      }
    }
    return board.score + ":" + lines + wall + ":" + writeTiles(color -> board.floor[color], marker);
  }
}
