package azul.client;

import azul.v1.Move;
import azul.v1.Start;
import azul.v1.Turn;

/** What plays a seat. */
@FunctionalInterface
public interface Bot {
  /** Chooses one of the turn's legal moves. {@code start} holds what is fixed for the match. */
  Move choose(Turn turn, Start start);
}
