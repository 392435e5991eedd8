//! A Monte Carlo search: it finishes the game at random many times, and plays the move after which
//! it ended furthest ahead. Promising moves get more of the playouts (the rule is called UCB1).

use crate::{Answer, Turn};
use std::time::Instant;

const PLAYOUTS: usize = 10_000; // a move. If the clock allows them all, games repeat
const CLOCK_SHARE: f64 = 0.5; // the rest is for a busy machine

pub fn search(turn: Turn) -> Answer {
    let (began, curiosity) = (Instant::now(), turn.options["c"]);
    let moves = turn.game.legal_moves();
    let (mut tries, mut leads) = (vec![0.0; moves.len()], vec![0.0; moves.len()]);
    let mut playouts = 0;
    loop {
        let i = if playouts < moves.len() {
            playouts
        } else {
            best_move(&tries, &leads, curiosity * (playouts as f64).ln().sqrt())
        };
        let mut game = turn.game;
        game.play(moves[i]);
        game.playout(turn.random);
        tries[i] += 1.0;
        leads[i] += f64::from(game.lead(turn.game.to_move));
        playouts += 1;
        if playouts == PLAYOUTS || began.elapsed().as_secs_f64() >= turn.seconds * CLOCK_SHARE {
            break;
        }
    }
    let best = best_move(&tries, &leads, -curiosity);
    Answer {
        chosen: moves[best],
        value: Some(leads[best] / tries[best]),
        note: format!("{playouts} playouts"),
    }
}

/// The move with the best mean lead, plus `doubt` for one that was tried only once.
fn best_move(tries: &[f64], leads: &[f64], doubt: f64) -> usize {
    let (mut best, mut most) = (0, f64::NEG_INFINITY);
    for i in (0..tries.len()).filter(|&i| tries[i] > 0.0) {
        let promise = leads[i] / tries[i] + doubt / tries[i].sqrt();
        if promise > most {
            (best, most) = (i, promise);
        }
    }
    best
}
