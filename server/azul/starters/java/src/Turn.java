import java.util.SplittableRandom;

/**
 * What a strategy gets.
 *
 * @param game your own copy. Your seat is game.toMove
 * @param seconds the referee's limit for this move, or infinity. Leave a margin
 * @param random seeded for this game and seat, so that games repeat
 */
record Turn(Game game, double seconds, SplittableRandom random) {}
