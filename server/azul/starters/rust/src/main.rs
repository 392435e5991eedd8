//! Talks to the referee: one JSON message a line. Print your own logs with `eprintln!`.

mod checks;
mod game;
mod json;
mod notation;
mod search;
mod strategy;

use game::{Game, Move, Random};
use json::{quote, Json};
use notation::{notation, read_position};
use std::error::Error;
use std::process::ExitCode;

pub struct Turn<'a> {
    /// Your seat is `game.to_move`.
    pub game: Game,
    /// The referee's limit for this move, or infinity. Leave a margin.
    pub seconds: f64,
    /// Seeded for this game and seat, so that games repeat.
    pub random: &'a mut Random,
}

/// Only you see the value and the note: try `azul match . greedy --verbose`.
pub struct Answer {
    pub chosen: Move,
    /// The final lead in points that you expect.
    pub value: Option<f64>,
    pub note: String,
}

fn play(strategy: fn(Turn) -> Answer) -> Result<(), Box<dyn Error>> {
    let mut random = Random(0);
    for line in std::io::stdin().lines() {
        let line = line?;
        let (start, turn) = (Json(&line).get("start"), Json(&line).get("turn"));
        if start.exists() {
            // A new game: reset what you remember.
            random = Random(start.get("rngSeed").text().parse()?);
            println!(r#"{{"ready":{{}}}}"#);
        } else if turn.exists() {
            let answer = strategy(Turn {
                game: read_position(turn.get("state").get("position").text()),
                seconds: turn.get("seconds").text().parse().unwrap_or(f64::INFINITY),
                random: &mut random,
            });
            let value = answer.value.filter(|value| value.is_finite());
            println!(
                r#"{{"answer":{{"turn":{},"move":"{}","value":{},"note":{}}}}}"#,
                turn.get("number").text(),
                notation(answer.chosen),
                value.map_or("null".to_string(), |value| value.to_string()),
                quote(&answer.note),
            );
        }
    }
    Ok(())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    match std::env::args().nth(1).as_deref() {
        None => play(strategy::choose)?,
        Some("--search") => play(search::search)?,
        Some("--vectors") => return Ok(checks::check_vectors()?),
        Some("--bench") => checks::bench(200_000),
        Some(_) => {
            eprintln!("The flags are --search, --vectors and --bench.");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
