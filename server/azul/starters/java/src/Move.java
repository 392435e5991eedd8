/**
 * Takes a color from a source to a line. In some variants a move may also place a line's tile in a
 * column, or send a color from the split factory to the neighbor source.
 */
record Move(int source, int color, int line, int column) {
  static Move take(int source, int color, int line) {
    return new Move(source, color, line, -1);
  }

  static Move place(int line, int column) {
    return new Move(-1, -1, line, column);
  }

  static Move send(int color, int neighbor) {
    return new Move(neighbor, color, -1, -1);
  }

  boolean isSend() {
    return line < 0;
  }

  boolean isPlacement() {
    return column >= 0;
  }

  /** The move's notation, such as 3R2. */
  @Override
  public String toString() {
    if (isSend()) {
      return Notation.COLORS.charAt(color) + ">" + (source + 1);
    }
    if (isPlacement()) {
      return (line + 1) + "@" + (column + 1);
    }
    return "" + "123456789C".charAt(source) + Notation.COLORS.charAt(color) + "12345F".charAt(line);
  }
}
