//! To look ahead, copy `turn.game` and `play` moves on the copy: see game.rs.
//! For an example, read search.rs. To switch it on, have `choose` call `crate::search::search`.

use crate::game::Move;
use crate::{Answer, Turn};

/// Numbers that can be set without a rebuild, as in `azul duel .:fill=5 .`. Add your own.
pub const OPTIONS: &[(&str, f64)] = &[
    ("fill", 3.0), // what it is worth to fill a line
    ("c", 8.0),    // the search's curiosity, in points: what a move gains from being little tried
];

/// Plays the move that looks best on its own.
pub fn choose(turn: Turn) -> Answer {
    let moves = turn.game.legal_moves().into_iter();
    let best = moves.min_by(|&one, &other| worth(&turn, other).total_cmp(&worth(&turn, one)));
    let chosen = best.expect("there is always a legal move");
    Answer {
        chosen,
        value: None,
        note: format!("worth {}", worth(&turn, chosen)),
    }
}

/// IMPROVE ME. Ideas: `Board::points`, the bonuses, what a move leaves for the next seat.
fn worth(turn: &Turn, candidate: Move) -> f64 {
    let Move::Take {
        source,
        color,
        line,
    } = candidate
    else {
        return 0.0; // choices that only some variants have
    };
    let game = &turn.game;
    let taken = i32::from(game.sources[source][color]);
    let room = i32::from(game.boards[game.to_move].room(line));
    let placed = taken.min(room);
    let fills_line = room > 0 && placed == room;
    let reward = if fills_line {
        turn.options["fill"]
    } else {
        0.0
    };
    f64::from(2 * placed - 3 * (taken - placed)) + reward
}
