package azul.client;

import azul.v1.Answer;
import azul.v1.Start;
import azul.v1.Turn;

/** A bot that can add a value and a note to its move. */
@FunctionalInterface
public interface NotingBot {
  /** Answers with one of the turn's legal moves. The client sets the answer's turn. */
  Answer answer(Turn turn, Start start);
}
