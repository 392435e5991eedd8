/**
 * What a strategy gives back. Only you see the value and the note, for example when you run
 * azul match with --verbose.
 *
 * @param value the final lead in points that you expect, or Double.NaN
 */
record Answer(Move move, double value, String note) {}
