//! Is the simulator right (--vectors), and how fast is it (--bench)?

use crate::game::{total, Game, Layout, Move, Phase, Random};
use crate::json::Json;
use crate::notation::{color_of, notation, read_layout, read_position, read_rules, read_source};
use crate::notation::{write_factories, write_position};
use std::process::ExitCode;
use std::time::Instant;

fn expect(what: &str, found: &str, right: &str) {
    assert!(
        found == right,
        "{what}\n  found    {found}\n  expected {right}"
    );
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    let texts: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    texts.join(" ")
}

fn after(mut game: Game, chosen: Move) -> Game {
    game.play(chosen);
    game
}

fn sequences(game: Game, length: usize) -> usize {
    let moves = game.legal_moves().into_iter();
    match length {
        1 => moves.len(),
        _ => moves.map(|it| sequences(after(game, it), length - 1)).sum(),
    }
}

/// What all deals have in common: each factory's size, and the position with their tiles put back.
/// With special factories, only their number and the sum of bag and lid are the same each time.
fn undealt(mut game: Game) -> String {
    let mut sizes = joined(game.sources.iter().map(total));
    for tiles in std::mem::take(&mut game.sources) {
        for (in_bag, count) in game.bag.iter_mut().zip(tiles) {
            *in_bag += count;
        }
    }
    if game.rules.special_factories {
        sizes = game.specials.iter().flatten().count().to_string();
        game.bag = std::array::from_fn(|color| game.bag[color] + game.lid[color]);
        (game.specials, game.lid) = ([None; 10], [0; 5]);
    }
    format!("{sizes} {}", write_position(&game))
}

fn check_deal(mut game: Game, deal: Json, random: &mut Random) {
    let right = read_position(deal.get("position").text(), game.rules.layout);
    let (mut given, mut extra_color) = (game, None);
    for (factory, word) in deal.get("factories").items().into_iter().enumerate() {
        let (drawn, extra) = word.text().split_once('+').unwrap_or((word.text(), ""));
        read_source(&mut given, factory, drawn);
        extra_color = extra_color.or(extra.chars().find_map(color_of));
    }
    given.set_up(extra_color);
    let (found, expected) = (write_factories(&given), write_factories(&right));
    expect("the factories after a deal", &found, &expected);
    game.deal(random);
    expect("a deal", &undealt(game), &undealt(right));
}

fn check_moves(game: Game, listed: &[Json], random: &mut Random) {
    let moves = game.legal_moves();
    let right = joined(listed.iter().map(|entry| entry.get("move").text()));
    expect(
        "the legal moves",
        &joined(moves.iter().map(|&it| notation(it))),
        &right,
    );
    for (&chosen, entry) in moves.iter().zip(listed) {
        let position = write_position(&after(game, chosen));
        let what = format!("after {}", notation(chosen));
        expect(&what, &position, entry.get("position").text());
        let drawn = game.random_move(random);
        if !moves.contains(&drawn) {
            expect("a random move", &notation(drawn), &right);
        }
    }
}

fn check_result(game: Game, result: Json) {
    let right = |name| joined(result.get(name).items().into_iter().map(Json::text));
    let scores = (0..game.players).map(|seat| game.boards[seat].score);
    expect("the scores", &joined(scores), &right("scores"));
    let winners = (0..game.players).filter(|&seat| game.wins(seat));
    expect("the winners", &joined(winners), &right("winners"));
    let ending = match (game.has_complete_row(), total(&game.bag) + total(&game.lid)) {
        (true, _) => "row_completed",
        (_, 0) => "no_tiles",
        _ => "round_limit",
    };
    expect("the ending", ending, result.get("ending").text());
}

fn check_vector(vector: Json, mut random: Random) {
    let position = vector.get("position").text();
    let game = read_position(position, read_layout(vector.get("layout")));
    expect("the position", &write_position(&game), position);
    check_moves(game, &vector.get("moves").items(), &mut random);
    for (length, count) in (1..).zip(vector.get("counts").items()) {
        let what = format!("the sequences of length {length}");
        expect(&what, &sequences(game, length).to_string(), count.text());
    }
    if game.phase == Phase::Over {
        check_result(game, vector.get("result"));
    }
    if game.phase == Phase::Deal {
        check_deal(game, vector.get("deal"), &mut random);
    }
}

/// Reads the lines of `azul vectors`.
pub fn check_vectors() -> std::io::Result<ExitCode> {
    let mut checked = 0;
    for line in std::io::stdin().lines() {
        let line = line?;
        if line.trim().is_empty() {
            continue;
        }
        checked += 1;
        if std::panic::catch_unwind(|| check_vector(Json(&line), Random(checked))).is_err() {
            let head = line.split("\"moves\"").next().unwrap_or_default();
            eprintln!("Vector {checked} differs, in {head}");
            return Ok(ExitCode::FAILURE);
        }
    }
    println!("{checked} vectors agree");
    Ok(ExitCode::SUCCESS)
}

pub fn bench(games: u32) {
    let start = Game::new(2, read_rules("official", Layout::usual()));
    let mut random = Random(1);
    let (mut moves, mut points) = (0.0, 0.0);
    let began = Instant::now();
    for _ in 0..games {
        let mut game = start;
        moves += f64::from(game.playout(&mut random));
        points += f64::from(game.boards[0].score + game.boards[1].score);
    }
    println!(
        r#"{{"moves_per_s": {:.0}, "mean_moves": {:.2}, "mean_score": {:.3}}}"#,
        moves / began.elapsed().as_secs_f64(),
        moves / f64::from(games),
        points / f64::from(games) / 2.0,
    );
}
