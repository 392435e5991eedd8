// turn:  number, seat (from 0), seconds, legalMoves[], state
// state: round, factories[].tiles[], center[], markerInCenter, boards[], bag, lid, position
// board: score, lines[] {color, count}, wall[].spaces[], floor[], hasMarker, floorCost
// move:  take {factory or center, color, line or floor} or place {line, column}, all from 1

use crate::json::Json;
use std::cmp::Reverse;

/// Plays the move that looks best on its own.
pub fn choose<'a>(turn: &'a Json) -> &'a Json<'a> {
    let moves = turn["legalMoves"].items.iter();
    let best = moves.min_by_key(|candidate| Reverse(worth(turn, candidate)));
    best.expect("there is always a legal move")
}

/// IMPROVE ME. Ideas: points on the wall, the bonuses, what a move leaves for the next seat.
fn worth(turn: &Json, candidate: &Json) -> i32 {
    if !candidate.has("take") {
        return 0; // a choice of column, on the gray wall only
    }
    let (take, state) = (&candidate["take"], &turn["state"]);
    let board = &state["boards"][turn["seat"].integer()];
    let source = match take["factory"].integer() {
        0 => &state["center"],
        factory => &state["factories"][factory - 1]["tiles"],
    };
    let color = take["color"].text();
    let taken = source.items.iter().filter(|t| t.text() == color).count() as i32;
    let room = match take["line"].integer() {
        0 => 0, // the floor
        line => (line - board["lines"][line - 1]["count"].integer()) as i32,
    };
    let placed = taken.min(room);
    let fills_line = room > 0 && placed == room;
    2 * placed - 3 * (taken - placed) + if fills_line { 3 } else { 0 }
}
