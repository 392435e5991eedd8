/** Takes a color from a source to a line, or on the gray wall places a line's tile in a column. */
record Move(int source, int color, int line, int column) {
  static Move take(int source, int color, int line) {
    return new Move(source, color, line, -1);
  }

  static Move place(int line, int column) {
    return new Move(-1, -1, line, column);
  }

  boolean isPlacement() {
    return column >= 0;
  }

  /** The move's notation, such as 3R2. */
  @Override
  public String toString() {
    if (isPlacement()) {
      return (line + 1) + "@" + (column + 1);
    }
    return "" + "123456789C".charAt(source) + Notation.COLORS.charAt(color) + "12345F".charAt(line);
  }
}
