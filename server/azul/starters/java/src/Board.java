/**
 * One seat's part of a Game. Change the lines and the wall only with setLine and setWall, which
 * keep the sets right. A set is an integer with a bit for each member.
 */
final class Board {
  int score;
  int floorSpaces; // the marker counts too
  int[] floor = new int[5]; // the tiles of each color
  int[] lineColor = new int[5];
  int[] lineCount = new int[5];
  int[] rows = new int[5]; // the set of spaces that hold a tile
  int[] columns = new int[5];
  int[] colorRows = new int[5]; // the set in which a color stands
  int[] colorColumns = new int[5];
  int[] accepts = {31, 31, 31, 31, 31}; // the set of lines that take a color
  private byte[] wall = new byte[25];

  Board copy() {
    Board twin = new Board();
    twin.score = score;
    twin.floorSpaces = floorSpaces;
    twin.floor = floor.clone();
    twin.lineColor = lineColor.clone();
    twin.lineCount = lineCount.clone();
    twin.rows = rows.clone();
    twin.columns = columns.clone();
    twin.colorRows = colorRows.clone();
    twin.colorColumns = colorColumns.clone();
    twin.accepts = accepts.clone();
    twin.wall = wall.clone();
    return twin;
  }

  /** The free spaces of a line. The floor has none. */
  int room(int line) {
    return line == Game.FLOOR ? 0 : line + 1 - lineCount[line];
  }

  /** The color on a space of the wall, or -1. */
  int wall(int row, int column) {
    return (rows[row] >> column & 1) == 1 ? wall[row * 5 + column] : -1;
  }

  void setLine(int line, int color, int count) {
    lineColor[line] = color;
    lineCount[line] = count;
    int bit = 1 << line;
    int ifEmpty = count == 0 ? bit : 0;
    for (int c = 0; c < 5; c++) {
      accepts[c] = accepts[c] & ~bit | ifEmpty & ~colorRows[c];
    }
    accepts[color] |= count > 0 && count <= line ? bit : 0;
  }

  /** Call setLine for this row afterwards. */
  void setWall(int row, int column, int color) {
    wall[row * 5 + column] = (byte) color;
    rows[row] |= 1 << column;
    columns[column] |= 1 << row;
    colorRows[color] |= 1 << row;
    colorColumns[color] |= 1 << column;
  }

  /** What a tile would score on this space. */
  int points(Layout layout, int row, int column) {
    int across = run(rows[row], column);
    int down = run(columns[column], row);
    int points = across + down - (across == 1 || down == 1 ? 1 : 0);
    return points * layout.multipliers[row * 5 + column];
  }

  int completeRows() {
    return complete(rows);
  }

  int bonus(Layout layout) {
    return layout.rowBonus * complete(rows)
        + layout.columnBonus * complete(columns)
        + layout.colorBonus * complete(colorRows);
  }

  /** The length of the unbroken run through a space, in a row or column. */
  private static int run(int spaces, int at) {
    int filled = spaces | 1 << at;
    int upwards = Integer.numberOfTrailingZeros(~(filled >> at));
    int downwards = Integer.numberOfLeadingZeros(~(filled << 31 - at));
    return upwards + downwards - 1;
  }

  private static int complete(int[] sets) {
    int count = 0;
    for (int set : sets) {
      count += set == 31 ? 1 : 0;
    }
    return count;
  }
}
