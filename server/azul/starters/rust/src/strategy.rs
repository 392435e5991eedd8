//! To look ahead, copy `turn.game` and `play` moves on the copy: see game.rs.
//! For an example, read search.rs. To switch it on, have `choose` call `crate::search::search`.

use crate::game::{Game, Move};
use crate::{Answer, Turn};
use std::cmp::Reverse;

/// Plays the move that looks best on its own.
pub fn choose(turn: Turn) -> Answer {
    let moves = turn.game.legal_moves().into_iter();
    let best = moves.min_by_key(|&candidate| Reverse(worth(&turn.game, candidate)));
    let chosen = best.expect("there is always a legal move");
    Answer {
        chosen,
        value: None,
        note: format!("worth {}", worth(&turn.game, chosen)),
    }
}

/// IMPROVE ME. Ideas: `Board::points`, the bonuses, what a move leaves for the next seat.
fn worth(game: &Game, candidate: Move) -> i32 {
    let Move::Take {
        source,
        color,
        line,
    } = candidate
    else {
        return 0; // a choice of column, on the gray wall only
    };
    let taken = i32::from(game.sources[source][color]);
    let room = i32::from(game.boards[game.to_move].room(line));
    let placed = taken.min(room);
    let fills_line = room > 0 && placed == room;
    2 * placed - 3 * (taken - placed) + if fills_line { 3 } else { 0 }
}
