import java.util.List;

/** What is printed on a board. The referee tells it, and a new Layout is the usual one. */
final class Layout {
  private static final List<String> COLOR_NAMES =
      List.of("COLOR_BLUE", "COLOR_YELLOW", "COLOR_RED", "COLOR_BLACK", "COLOR_WHITE");

  final int[] columns = new int[25]; // by row * 5 + color: the set whose print allows that color
  final int[] multipliers = new int[25]; // by row * 5 + column: 2 where a tile scores double
  final int[] floorCosts = {0, 1, 2, 4, 6, 8, 11, 14}; // by the spaces used
  int rowBonus = 2;
  int columnBonus = 7;
  int colorBonus = 10;
  boolean choosesColumns;

  Layout() {
    for (int at = 0; at < 25; at++) {
      columns[at] = 1 << (at / 5 + at % 5) % 5;
      multipliers[at] = 1;
    }
  }

  /** Reads the layout of a start message or of a test vector. */
  Layout(Json json) {
    this();
    List<Json> rows = json.get("wall").items();
    for (int at = 0; at < 25; at++) {
      List<Json> spaces = rows.get(at / 5).get("spaces").items();
      columns[at] = 0;
      for (int column = 0; column < 5; column++) {
        int printed = COLOR_NAMES.indexOf(spaces.get(column).text());
        columns[at] |= printed < 0 || printed == at % 5 ? 1 << column : 0;
      }
    }
    for (Json space : json.get("multipliers").items()) {
      int at = (space.get("row").number() - 1) * 5 + space.get("column").number() - 1;
      multipliers[at] = space.get("factor").number();
    }
    List<Json> costs = json.get("floorCosts").items();
    for (int space = 0; space < 7; space++) {
      floorCosts[space + 1] = floorCosts[space] + costs.get(space).number();
    }
    rowBonus = json.get("bonuses").get("row").number();
    columnBonus = json.get("bonuses").get("column").number();
    colorBonus = json.get("bonuses").get("color").number();
    choosesColumns = json.get("choosesColumns").text().equals("true");
  }
}
