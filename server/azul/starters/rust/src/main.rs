//! Talks to the referee: one JSON message a line. Print your own logs with `eprintln!`.

mod checks;
mod game;
mod json;
mod notation;
mod search;
mod strategy;

use game::{Game, Layout, Move, Random};
use json::{quote, Json};
use notation::{notation, read_layout, read_position};
use std::collections::HashMap;
use std::error::Error;
use std::process::ExitCode;

pub type Options = HashMap<&'static str, f64>;

pub struct Turn<'a> {
    /// Your seat is `game.to_move`.
    pub game: Game,
    /// The referee's limit for this move, or infinity. Leave a margin.
    pub seconds: f64,
    /// Seeded for this game and seat, so that games repeat.
    pub random: &'a mut Random,
    /// See `OPTIONS` in strategy.rs.
    pub options: &'a Options,
}

/// Only you see the value and the note: try `azul match . greedy --verbose`.
pub struct Answer {
    pub chosen: Move,
    /// The final lead in points that you expect.
    pub value: Option<f64>,
    pub note: String,
}

fn play(strategy: fn(Turn) -> Answer, options: &Options) -> Result<(), Box<dyn Error>> {
    let (mut random, mut layout) = (Random(0), Layout::usual());
    for line in std::io::stdin().lines() {
        let line = line?;
        let (start, turn) = (Json(&line).get("start"), Json(&line).get("turn"));
        if start.exists() {
            // A new game: reset what you remember.
            random = Random(start.get("rngSeed").text().parse()?);
            layout = read_layout(start.get("layout"));
            println!(r#"{{"ready":{{"understands":["layout","special_factories"]}}}}"#);
        } else if turn.exists() {
            let answer = strategy(Turn {
                game: read_position(turn.get("state").get("position").text(), layout),
                seconds: turn.get("seconds").text().parse().unwrap_or(f64::INFINITY),
                random: &mut random,
                options,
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

/// Takes an argument such as `c=1.4`, if that is a known option with a number.
fn set_option(options: &mut Options, word: &str) -> Option<()> {
    let (name, value) = word.split_once('=')?;
    *options.get_mut(name)? = value.parse().ok()?;
    Some(())
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut flag, mut options) = (None, Options::from_iter(strategy::OPTIONS.to_vec()));
    for word in std::env::args().skip(1) {
        if word.starts_with('-') {
            flag = Some(word);
        } else if set_option(&mut options, &word).is_none() {
            eprintln!("{word} is not NAME=NUMBER for one of the options in strategy.rs.");
            return Ok(ExitCode::from(2));
        }
    }
    match flag.as_deref() {
        None => play(strategy::choose, &options)?,
        Some("--search") => play(search::search, &options)?,
        Some("--vectors") => return Ok(checks::check_vectors()?),
        Some("--bench") => checks::bench(200_000),
        Some(_) => {
            eprintln!("The flags are --search, --vectors and --bench.");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}
