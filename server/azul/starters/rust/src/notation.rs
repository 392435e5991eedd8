//! Moves and positions as text, the way every azul command writes them.

use crate::game::{total, Board, Game, Move, Phase, Rules, Tiles, CENTER};
use std::array::from_fn;

const COLORS: [char; 5] = ['B', 'Y', 'R', 'K', 'W'];
const PHASES: [(&str, Phase); 4] = [
    ("deal", Phase::Deal),
    ("draft", Phase::Draft),
    ("tiling", Phase::Tiling),
    ("over", Phase::Over),
];

pub fn notation(chosen: Move) -> String {
    match chosen {
        Move::Place { line, column } => format!("{}@{}", line + 1, column + 1),
        Move::Take {
            source,
            color,
            line,
        } => {
            let (source, line) = (b"123456789C"[source], b"12345F"[line]);
            String::from_iter([source.into(), COLORS[color], line.into()])
        }
    }
}

fn number(text: &str) -> usize {
    text.parse().expect("a number")
}

fn color_of(letter: char) -> Option<usize> {
    COLORS.iter().position(|&known| known == letter)
}

fn read_tiles(text: &str) -> Tiles {
    COLORS.map(|letter| text.matches(letter).count() as u8)
}

fn read_counts(text: &str) -> Tiles {
    let counts: Vec<_> = text.split(',').collect();
    from_fn(|color| number(counts[color]) as u8)
}

pub fn read_rules(text: &str) -> Rules {
    let house = text.starts_with("house");
    let option = |official, other| text.contains(other) || house && !text.contains(official);
    let max_rounds = text.split_once("max_rounds=");
    Rules {
        discards_to_bag: option("=lid", "=bag"),
        unfinished_return: option("=keep", "=return"),
        floor_forced: option("=free", "=forced"),
        gray: text.contains("=gray"),
        max_rounds: max_rounds.map_or(100, |(_, digits)| number(digits) as u32),
    }
}

fn read_board(text: &str) -> Board {
    let parts: Vec<_> = text.split(':').collect();
    let floor = read_tiles(parts[3]);
    let mut board = Board {
        score: number(parts[0]) as i32,
        floor,
        floor_spaces: (total(&floor) + u8::from(parts[3].starts_with('*'))).min(7),
        ..Board::default()
    };
    for (row, (line, spaces)) in parts[1].split('/').zip(parts[2].split('/')).enumerate() {
        for (column, letter) in spaces.chars().enumerate() {
            if let Some(color) = color_of(letter) {
                board.set_wall(row, column, color);
            }
        }
        let color = line.chars().find_map(color_of).unwrap_or(0);
        board.set_line(row, color, total(&read_tiles(line)));
    }
    board
}

pub fn read_position(text: &str) -> Game {
    let fields: Vec<_> = text.split(' ').collect();
    assert!(fields[0] == "azul1", "not a position: {text}");
    let mut game = Game::new(fields.len() - 10, read_rules(fields[1]));
    game.round = number(fields[2]) as u32;
    let phase = PHASES.iter().find(|(name, _)| *name == fields[3]);
    game.phase = phase.expect("a phase").1;
    game.to_move = number(fields[4]) - 1;
    game.starter = number(fields[5]) - 1;
    for (source, tiles) in fields[6]
        .split('/')
        .enumerate()
        .chain([(CENTER, fields[7])])
    {
        for (color, count) in read_tiles(tiles).into_iter().enumerate() {
            game.add_tiles(source, color, count);
        }
    }
    game.marker_in_center = fields[7].starts_with('*');
    game.bag = read_counts(fields[8]);
    game.lid = read_counts(fields[9]);
    for (seat, board) in fields[10..].iter().enumerate() {
        game.boards[seat] = read_board(board);
    }
    game
}

fn write_tiles(tiles: Tiles, marker: bool) -> String {
    let mut text = "*".repeat(marker.into());
    for (letter, count) in COLORS.iter().zip(tiles) {
        text.extend((0..count).map(|_| letter));
    }
    if text.is_empty() {
        text.push('-');
    }
    text
}

/// The nearer preset, and then each option that differs from it.
fn write_rules(rules: Rules) -> String {
    let options = [
        (rules.discards_to_bag, ",discards=lid", ",discards=bag"),
        (
            rules.unfinished_return,
            ",unfinished=keep",
            ",unfinished=return",
        ),
        (rules.floor_forced, ",floor=free", ",floor=forced"),
    ];
    let house = options.iter().filter(|option| option.0).count() >= 2;
    let mut text = String::from(if house { "house" } else { "official" });
    for (is_on, official, other) in options {
        if is_on != house {
            text += if house { official } else { other };
        }
    }
    if rules.gray {
        text += ",wall=gray";
    }
    if rules.max_rounds != 100 {
        text += &format!(",max_rounds={}", rules.max_rounds);
    }
    text
}

fn write_board(board: &Board, marker: bool) -> String {
    let lines = [0, 1, 2, 3, 4].map(|line| {
        let mut tiles = [0; 5];
        tiles[usize::from(board.line_color[line])] = board.line_count[line];
        write_tiles(tiles, false)
    });
    let letter = |space: Option<u8>| space.map_or('.', |color| COLORS[usize::from(color)]);
    let wall = board.wall.map(|row| String::from_iter(row.map(letter)));
    let (score, floor) = (board.score, write_tiles(board.floor, marker));
    format!("{score}:{}:{}:{floor}", lines.join("/"), wall.join("/"))
}

/// Give the result to `azul analyze` or `azul ask`, to see a position that your search has reached.
pub fn write_position(game: &Game) -> String {
    let mut fields = vec![
        "azul1".to_string(),
        write_rules(game.rules),
        game.round.to_string(),
        PHASES[game.phase as usize].0.to_string(),
        (game.to_move + 1).to_string(),
        (game.starter + 1).to_string(),
        game.sources.map(|tiles| write_tiles(tiles, false))[..game.factories()].join("/"),
        write_tiles(game.sources[CENTER], game.marker_in_center),
        game.bag.map(|count| count.to_string()).join(","),
        game.lid.map(|count| count.to_string()).join(","),
    ];
    for seat in 0..game.players {
        let marker = !game.marker_in_center && game.starter == seat;
        fields.push(write_board(&game.boards[seat], marker));
    }
    fields.join(" ")
}
