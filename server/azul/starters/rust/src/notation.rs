//! Moves and positions as text, the way every azul command writes them.

use crate::game::{total, Board, Game, Layout, Move, Phase, Rules, Tiles};
use crate::game::{CENTER, MARKER, SPECIALS};
use crate::json::Json;
use std::array::from_fn;

const COLORS: [char; 5] = ['B', 'Y', 'R', 'K', 'W'];
const PHASES: [(&str, Phase); 5] = [
    ("deal", Phase::Deal),
    ("draft", Phase::Draft),
    ("tiling", Phase::Tiling),
    ("over", Phase::Over),
    ("split", Phase::Split),
];
const COLOR_NAMES: [&str; 5] = ["BLUE", "YELLOW", "RED", "BLACK", "WHITE"];
/// In the order of `SPECIALS`.
const LABELS: [&str; 9] = [
    "extra", "pull_B", "pull_Y", "pull_R", "pull_K", "pull_W", "keep", "split", "shield",
];
/// The colors, and then `MARKER`.
const PIECES: &str = "BYRKW*";

pub fn notation(chosen: Move) -> String {
    match chosen {
        Move::Place { line, column } => format!("{}@{}", line + 1, column + 1),
        Move::Send { color, neighbor } => format!("{}>{}", COLORS[color], neighbor + 1),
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

pub fn color_of(letter: char) -> Option<usize> {
    COLORS.iter().position(|&known| known == letter)
}

fn read_tiles(text: &str) -> Tiles {
    COLORS.map(|letter| text.matches(letter).count() as u8)
}

fn read_counts(text: &str) -> Tiles {
    let counts: Vec<_> = text.split(',').collect();
    from_fn(|color| number(counts[color]) as u8)
}

/// Reads the `layout` of a start message or of a test vector.
pub fn read_layout(json: Json) -> Layout {
    let field = |object: Json, name| number(object.get(name).text());
    let mut layout = Layout::usual();
    for (row, printed) in json.get("wall").items().into_iter().enumerate() {
        let spaces = printed.get("spaces").items();
        layout.columns[row] = COLOR_NAMES.map(|name| {
            let allows = |&at: &usize| {
                [name, "UNSPECIFIED"]
                    .iter()
                    .any(|it| spaces[at].text().ends_with(it))
            };
            (0..5).filter(allows).map(|column| 1 << column).sum()
        });
    }
    for space in json.get("multipliers").items() {
        let (row, column) = (field(space, "row") - 1, field(space, "column") - 1);
        layout.multipliers[row][column] = field(space, "factor") as u8;
    }
    for (space, cost) in json.get("floorCosts").items().into_iter().enumerate() {
        layout.floor_costs[space + 1] = layout.floor_costs[space] + number(cost.text()) as u8;
    }
    layout.bonuses = ["row", "column", "color"].map(|it| field(json.get("bonuses"), it) as u8);
    layout.chooses_columns = json.get("choosesColumns").text() == "true";
    layout
}

pub fn read_rules(text: &str, layout: Layout) -> Rules {
    let house = text.starts_with("house");
    let option = |official, other| text.contains(other) || house && !text.contains(official);
    let max_rounds = text.split_once("max_rounds=");
    Rules {
        discards_to_bag: option("=lid", "=bag"),
        unfinished_return: option("=keep", "=return"),
        floor_forced: option("=free", "=forced"),
        special_factories: text.contains("=special"),
        max_rounds: max_rounds.map_or(100, |(_, digits)| number(digits) as u32),
        layout,
        text: Box::leak(text.into()), // a few bytes a turn, so that a Game can be Copy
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

/// A factory as in `keep:BBY`, or the center.
pub fn read_source(game: &mut Game, source: usize, text: &str) {
    let (label, tiles) = text.split_once(':').unwrap_or(("", text));
    game.specials[source] = LABELS
        .iter()
        .position(|&it| it == label)
        .map(|at| SPECIALS[at]);
    for (color, count) in read_tiles(tiles).into_iter().enumerate() {
        game.add_tiles(source, color, count);
    }
}

pub fn read_position(text: &str, layout: Layout) -> Game {
    let fields: Vec<_> = text.split(' ').collect();
    assert!(fields[0] == "azul1", "not a position: {text}");
    let mut game = Game::new(fields.len() - 10, read_rules(fields[1], layout));
    game.round = number(fields[2]) as u32;
    let phase = PHASES.iter().find(|(name, _)| *name == fields[3]);
    game.phase = phase.expect("a phase").1;
    game.to_move = number(fields[4]) - 1;
    game.starter = number(fields[5]) - 1;
    for (factory, tiles) in fields[6].split('/').enumerate() {
        read_source(&mut game, factory, tiles);
    }
    read_source(&mut game, CENTER, fields[7]);
    game.marker_in_center = fields[7].starts_with('*');
    game.bag = read_counts(fields[8]);
    game.lid = read_counts(fields[9]);
    for (seat, board) in fields[10..].iter().enumerate() {
        game.boards[seat] = read_board(board);
        if let Some((_, piece)) = board.split_once(":shield=") {
            (game.shield_holder, game.on_shield) = (Some(seat), PIECES.find(piece));
        }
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

pub fn write_factories(game: &Game) -> String {
    let write = |factory: usize| {
        let kind = SPECIALS
            .iter()
            .position(|&it| Some(it) == game.specials[factory]);
        let label = kind.map_or(String::new(), |at| format!("{}:", LABELS[at]));
        label + &write_tiles(game.sources[factory], false)
    };
    Vec::from_iter((0..game.factories()).map(write)).join("/")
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
        game.rules.text.to_string(),
        game.round.to_string(),
        PHASES[game.phase as usize].0.to_string(),
        (game.to_move + 1).to_string(),
        (game.starter + 1).to_string(),
        write_factories(game),
        write_tiles(game.sources[CENTER], game.marker_in_center),
        game.bag.map(|count| count.to_string()).join(","),
        game.lid.map(|count| count.to_string()).join(","),
    ];
    for seat in 0..game.players {
        let marker = !game.marker_in_center && game.starter == seat;
        let mut board = write_board(&game.boards[seat], marker && game.on_shield != Some(MARKER));
        if game.shield_holder == Some(seat) {
            board += ":shield=";
            board += game.on_shield.map_or("-", |piece| &PIECES[piece..=piece]);
        }
        fields.push(board);
    }
    fields.join(" ")
}
