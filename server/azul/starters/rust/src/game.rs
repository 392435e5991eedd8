//! The rules of Azul, for looking ahead. A `Game` is a plain value: copy it with `=`.
//! Seats, factories, colors, lines and columns all count from 0.
//! After a change here, check it: `azul vectors | target/release/bot --vectors`

use std::array::from_fn;

/// The source after the factories.
pub const CENTER: usize = 9;
/// The destination after the lines.
pub const FLOOR: usize = 5;
/// The piece after the colors.
pub const MARKER: usize = 5;

/// How many tiles there are of each color: blue, yellow, red, black, white.
pub type Tiles = [u8; 5];

pub fn total(tiles: &Tiles) -> u8 {
    tiles.iter().sum()
}

/// A set of small numbers is an integer with a bit for each. This lists them.
pub fn members(set: impl Into<usize>) -> &'static [u8] {
    static TABLE: [([u8; 10], u8); 1024] = {
        let mut table = [([0; 10], 0); 1024];
        let mut i = 0;
        while i < 1024 * 10 {
            let (set, bit) = (i / 10, i % 10);
            if set >> bit & 1 == 1 {
                table[set].0[table[set].1 as usize] = bit as u8;
                table[set].1 += 1;
            }
            i += 1;
        }
        table
    };
    let (bits, size) = &TABLE[set.into()];
    &bits[..*size as usize]
}

/// The length of the unbroken run through `at`, in a row or column.
fn run(spaces: u8, at: usize) -> i32 {
    let spaces = u32::from(spaces) | 1 << at;
    ((spaces >> at).trailing_ones() + (spaces << (31 - at)).leading_ones() - 1) as i32
}

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005);
        self.0 = self.0.wrapping_add(1442695040888963407);
        (((self.0 >> 32) * limit as u64) >> 32) as usize
    }

    /// An index, with a chance in proportion to its weight. The weights add up to `sum`.
    fn weighted(&mut self, weights: &[u8; 5], sum: u8) -> usize {
        let mut pick = self.below(sum.into()) as i32;
        let mut index = 0;
        for &weight in &weights[..4] {
            pick -= i32::from(weight);
            index += usize::from(pick >= 0);
        }
        index
    }

    fn one_of(&mut self, set: impl Into<usize>) -> usize {
        let members = members(set);
        members[self.below(members.len())].into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Take {
        source: usize,
        color: usize,
        line: usize,
    },
    /// Only where the layout lets players choose columns.
    Place { line: usize, column: usize },
    /// Only with special factories: a color goes from the split factory to a neighbor.
    Send { color: usize, neighbor: usize },
}

/// What a special factory does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Special {
    Extra,
    Pull(u8),
    Keep,
    Split,
    Shield,
}

pub const SPECIALS: [Special; 9] = {
    use Special::*;
    [
        Extra,
        Pull(0),
        Pull(1),
        Pull(2),
        Pull(3),
        Pull(4),
        Keep,
        Split,
        Shield,
    ]
};

/// What is printed on a board. The referee tells it.
#[derive(Clone, Copy)]
pub struct Layout {
    /// By row and color, the set of columns whose print allows that color.
    pub columns: [[u8; 5]; 5],
    /// By row and column: 2 where a tile scores double.
    pub multipliers: [[u8; 5]; 5],
    /// By the spaces used.
    pub floor_costs: [u8; 8],
    /// For a row, a column and a color.
    pub bonuses: [u8; 3],
    pub chooses_columns: bool,
}

impl Layout {
    pub fn usual() -> Self {
        Layout {
            columns: from_fn(|row| from_fn(|color| 1 << ((row + color) % 5))),
            multipliers: [[1; 5]; 5],
            floor_costs: [0, 1, 2, 4, 6, 8, 11, 14],
            bonuses: [2, 7, 10],
            chooses_columns: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub discards_to_bag: bool,
    pub unfinished_return: bool,
    pub floor_forced: bool,
    pub special_factories: bool,
    pub max_rounds: u32,
    pub layout: Layout,
    /// As a position has it.
    pub text: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Deal,
    Draft,
    Tiling,
    Over,
    Split,
}

/// Change the lines and the wall only with `set_line` and `set_wall`, which keep the sets right.
#[derive(Clone, Copy, Default)]
pub struct Board {
    pub score: i32,
    /// The marker counts too.
    pub floor_spaces: u8,
    pub floor: Tiles,
    pub line_color: [u8; 5],
    pub line_count: [u8; 5],
    /// The color on each space.
    pub wall: [[Option<u8>; 5]; 5],
    /// For each row, and each column, the set of spaces that hold a tile.
    pub rows: [u8; 5],
    pub columns: [u8; 5],
    /// For each color, the set of rows, and of columns, in which it stands.
    pub color_rows: [u8; 5],
    pub color_columns: [u8; 5],
    /// For each color, the set of lines that take it.
    pub accepts: [u8; 5],
}

impl Board {
    /// The free spaces of a line. The floor has none.
    pub fn room(&self, line: usize) -> u8 {
        match line {
            FLOOR => 0,
            _ => line as u8 + 1 - self.line_count[line],
        }
    }

    pub fn set_line(&mut self, line: usize, color: usize, count: u8) {
        self.line_color[line] = color as u8;
        self.line_count[line] = count;
        let bit = 1 << line;
        let if_empty = if count == 0 { bit } else { 0 };
        for (accepts, rows) in self.accepts.iter_mut().zip(self.color_rows) {
            *accepts = *accepts & !bit | if_empty & !rows;
        }
        self.accepts[color] |= u8::from(count > 0 && usize::from(count) <= line) << line;
    }

    /// Call `set_line` for this row afterwards.
    pub fn set_wall(&mut self, row: usize, column: usize, color: usize) {
        self.wall[row][column] = Some(color as u8);
        self.rows[row] |= 1 << column;
        self.columns[column] |= 1 << row;
        self.color_rows[color] |= 1 << row;
        self.color_columns[color] |= 1 << column;
    }

    /// What a tile would score on this space.
    pub fn points(&self, layout: &Layout, row: usize, column: usize) -> i32 {
        let (across, down) = (run(self.rows[row], column), run(self.columns[column], row));
        (across + down - i32::from(across == 1 || down == 1))
            * i32::from(layout.multipliers[row][column])
    }

    pub fn bonus(&self, layout: &Layout) -> i32 {
        let [row, column, color] = layout.bonuses.map(i32::from);
        row * complete(self.rows)
            + column * complete(self.columns)
            + color * complete(self.color_rows)
    }
}

fn complete(sets: [u8; 5]) -> i32 {
    sets.iter().filter(|&&set| set == 31).count() as i32
}

#[derive(Clone, Copy)]
pub struct Game {
    pub rules: Rules,
    pub players: usize,
    pub round: u32,
    pub phase: Phase,
    pub to_move: usize,
    /// Of the next round.
    pub starter: usize,
    pub marker_in_center: bool,
    /// The factories, then `CENTER`. Fill them with `add_tiles`.
    pub sources: [Tiles; 10],
    /// For each color, the set of sources that hold it.
    pub holders: [u16; 5],
    pub bag: Tiles,
    pub lid: Tiles,
    pub boards: [Board; 4],
    /// What each source does in this round.
    pub specials: [Option<Special>; 10],
    /// A seat.
    pub shield_holder: Option<usize>,
    /// A color, or `MARKER`.
    pub on_shield: Option<usize>,
}

impl Game {
    /// A game before its first deal.
    pub fn new(players: usize, rules: Rules) -> Self {
        let empty = Board {
            accepts: [31; 5],
            ..Board::default()
        };
        Game {
            rules,
            players,
            round: 1,
            phase: Phase::Deal,
            to_move: 0,
            starter: 0,
            marker_in_center: true,
            sources: [[0; 5]; 10],
            holders: [0; 5],
            bag: [20; 5],
            lid: [0; 5],
            boards: [empty; 4],
            specials: [None; 10],
            shield_holder: None,
            on_shield: None,
        }
    }

    pub fn factories(&self) -> usize {
        2 * self.players + 1
    }

    /// There are none while the game waits for a deal, or is over.
    pub fn legal_moves(&self) -> Vec<Move> {
        if self.phase == Phase::Split {
            return self.sends().into();
        }
        let mut moves = Vec::new();
        if self.phase == Phase::Tiling {
            let line = self.line_to_place();
            for &column in members(self.open_columns(line)) {
                let column = column.into();
                moves.push(Move::Place { line, column });
            }
        }
        for (source, tiles) in self.sources.iter().enumerate() {
            for color in (0..5).filter(|&color| tiles[color] > 0) {
                let lines = members(self.destinations(color));
                moves.extend(lines.iter().map(|&line| Move::Take {
                    source,
                    color,
                    line: line.into(),
                }));
            }
        }
        moves
    }

    /// Makes a legal move, and scores the round if the move ends it. It does not deal.
    pub fn play(&mut self, chosen: Move) {
        match chosen {
            Move::Place { line, column } => {
                self.tile(line, column);
                return self.tile_walls();
            }
            Move::Take {
                source,
                color,
                line,
            } => self.take(source, color, line),
            Move::Send { color, neighbor } => self.send(color, neighbor),
        }
        if self.phase == Phase::Split {
            return; // the same seat moves again
        }
        self.to_move = self.next_seat();
        if self.holders.iter().fold(0, |all, set| all | set) == 0 {
            self.to_move = self.starter;
            self.tile_walls();
        }
    }

    /// Fills the factories at random, in `Phase::Deal`.
    pub fn deal(&mut self, random: &mut Random) {
        let mut left = total(&self.bag);
        for tile in 0..4 * self.factories() {
            if left == 0 {
                std::mem::swap(&mut self.bag, &mut self.lid);
                left = total(&self.bag);
                if left == 0 {
                    break;
                }
            }
            let color = random.weighted(&self.bag, left);
            left -= 1;
            self.bag[color] -= 1;
            self.add_tiles(tile / 4, color, 1);
        }
        if self.rules.special_factories {
            self.deal_specials(random);
        }
        self.phase = Phase::Draft;
    }

    /// Lets the special factories act on the tiles as they were drawn.
    pub fn set_up(&mut self, extra_color: Option<usize>) {
        for factory in 0..self.factories() {
            match (self.specials[factory], extra_color) {
                (Some(Special::Extra), Some(color)) => self.add_tiles(factory, color, 1),
                (Some(Special::Pull(color)), _) => {
                    for from in self.neighbors(factory) {
                        let count = self.sources[from][usize::from(color)].min(1);
                        self.slide(from, factory, color.into(), count);
                    }
                }
                _ => {}
            }
        }
    }

    /// Each legal move is as likely as any other.
    pub fn random_move(&self, random: &mut Random) -> Move {
        if self.phase == Phase::Tiling {
            let line = self.line_to_place();
            let column = random.one_of(self.open_columns(line));
            return Move::Place { line, column };
        }
        if self.phase == Phase::Split {
            return self.sends()[random.below(2)];
        }
        let moves = from_fn(|color| {
            (members(self.holders[color]).len() * members(self.destinations(color)).len()) as u8
        });
        let color = random.weighted(&moves, total(&moves));
        Move::Take {
            source: random.one_of(self.holders[color]),
            color,
            line: random.one_of(self.destinations(color)),
        }
    }

    /// Plays to the end with random moves and deals, and returns the number of moves.
    pub fn playout(&mut self, random: &mut Random) -> u32 {
        let mut moves = 0;
        while self.phase != Phase::Over {
            if self.phase == Phase::Deal {
                self.deal(random);
            }
            self.play(self.random_move(random));
            moves += 1;
        }
        moves
    }

    /// A seat's score less that of its best rival.
    pub fn lead(&self, seat: usize) -> i32 {
        let rivals = (0..self.players).filter(|&rival| rival != seat);
        let best = rivals.map(|rival| self.boards[rival].score).max();
        self.boards[seat].score - best.unwrap_or(0)
    }

    /// In a game that is over, whether a seat wins or shares the win.
    pub fn wins(&self, seat: usize) -> bool {
        let rank = |seat: usize| (self.boards[seat].score, complete(self.boards[seat].rows));
        (0..self.players).all(|rival| rank(rival) <= rank(seat))
    }

    pub fn has_complete_row(&self) -> bool {
        (0..self.players).any(|seat| complete(self.boards[seat].rows) > 0)
    }

    pub fn add_tiles(&mut self, source: usize, color: usize, count: u8) {
        self.sources[source][color] += count;
        self.holders[color] |= u16::from(count > 0) << source;
    }

    fn next_seat(&self) -> usize {
        match self.to_move + 1 {
            next if next == self.players => 0,
            next => next,
        }
    }

    /// The set of lines, and `FLOOR`, to which the seat to move may take a color.
    fn destinations(&self, color: usize) -> u8 {
        let lines = self.boards[self.to_move].accepts[color];
        lines | u8::from(!self.rules.floor_forced || lines == 0) << FLOOR
    }

    fn line_to_place(&self) -> usize {
        let full = (0..5).find(|&line| self.boards[self.to_move].room(line) == 0);
        full.expect("tiling stops only at a full line")
    }

    /// The set of columns that can take a full line's tile.
    fn open_columns(&self, line: usize) -> u8 {
        let board = &self.boards[self.to_move];
        let color = usize::from(board.line_color[line]);
        self.rules.layout.columns[line][color] & !(board.rows[line] | board.color_columns[color])
    }

    fn find(&self, kind: Special) -> Option<usize> {
        self.specials.iter().position(|&it| it == Some(kind))
    }

    /// Those in the ring, lower first. A shield that somebody holds has left it.
    fn neighbors(&self, factory: usize) -> [usize; 2] {
        let (count, gone) = (
            self.factories(),
            self.shield_holder.and(self.find(Special::Shield)),
        );
        let [one, other] = [1, count - 1].map(|step| match (factory + step) % count {
            next if Some(next) == gone => (next + step) % count,
            next => next,
        });
        [one.min(other), one.max(other)]
    }

    fn slide(&mut self, from: usize, to: usize, color: usize, count: u8) {
        self.sources[from][color] -= count;
        self.holders[color] &= !(u16::from(self.sources[from][color] == 0) << from);
        self.add_tiles(to, color, count);
    }

    fn deal_specials(&mut self, random: &mut Random) {
        while self.specials.iter().flatten().count() < self.players {
            let (kind, factory) = (SPECIALS[random.below(9)], random.below(self.factories()));
            if self.specials[factory].is_none() && self.find(kind).is_none() {
                self.specials[factory] = Some(kind);
            }
        }
        let mut extra_color = None;
        if self.find(Special::Extra).is_some() && total(&self.bag) + total(&self.lid) > 0 {
            if total(&self.bag) == 0 {
                std::mem::swap(&mut self.bag, &mut self.lid);
            }
            let color = random.weighted(&self.bag, total(&self.bag));
            self.bag[color] -= 1;
            extra_color = Some(color);
        }
        self.set_up(extra_color);
    }

    /// The first color that is left on the split factory goes to one of its two neighbors.
    fn sends(&self) -> [Move; 2] {
        let split = self.find(Special::Split).expect("a split factory");
        let color = self.sources[split].iter().take_while(|&&n| n == 0).count();
        self.neighbors(split)
            .map(|neighbor| Move::Send { color, neighbor })
    }

    fn send(&mut self, color: usize, neighbor: usize) {
        let split = self.find(Special::Split).expect("a split factory");
        self.slide(split, neighbor, color, self.sources[split][color]);
        if total(&self.sources[split]) == 0 {
            self.phase = Phase::Draft;
        }
    }

    /// A piece of the seat to move falls. Says whether the shield catches it.
    fn catches(&mut self, piece: usize) -> bool {
        let is_free = self.shield_holder == Some(self.to_move) && self.on_shield.is_none();
        if is_free {
            self.on_shield = Some(piece);
        }
        is_free
    }

    fn take(&mut self, source: usize, color: usize, line: usize) {
        let taken = std::mem::take(&mut self.sources[source][color]);
        let kind = self.specials[source];
        if let Some(Special::Keep | Special::Split) = kind {
            self.holders[color] &= !(1 << source);
            if kind == Some(Special::Split) && total(&self.sources[source]) > 0 {
                self.phase = Phase::Split;
            }
        } else {
            for other in 0..5 {
                let count = std::mem::take(&mut self.sources[source][other]);
                self.holders[other] &= !(1 << source);
                self.add_tiles(CENTER, other, count);
            }
            if kind == Some(Special::Shield) {
                self.shield_holder = Some(self.to_move);
            }
        }
        if self.marker_in_center && source == CENTER {
            self.marker_in_center = false;
            self.starter = self.to_move;
            let falls = u8::from(!self.catches(MARKER));
            let spaces = &mut self.boards[self.to_move].floor_spaces;
            *spaces = (*spaces + falls).min(7);
        }
        let board = &mut self.boards[self.to_move];
        let placed = taken.min(board.room(line));
        if placed > 0 {
            board.set_line(line, color, board.line_count[line] + placed);
        }
        self.drop_tiles(color, taken - placed);
    }

    fn drop_tiles(&mut self, color: usize, mut count: u8) {
        if self.shield_holder.is_some() && count > 0 && self.catches(color) {
            count -= 1;
        }
        let board = &mut self.boards[self.to_move];
        let fitting = count.min(7 - board.floor_spaces);
        board.floor[color] += fitting;
        board.floor_spaces += fitting;
        self.discard(color, count - fitting);
    }

    fn discard(&mut self, color: usize, count: u8) {
        if self.rules.discards_to_bag {
            self.bag[color] += count;
        } else {
            self.lid[color] += count;
        }
    }

    fn tile(&mut self, line: usize, column: usize) {
        let board = &mut self.boards[self.to_move];
        let color = board.line_color[line].into();
        board.score += board.points(&self.rules.layout, line, column);
        board.set_wall(line, column, color);
        board.set_line(line, 0, 0);
        self.discard(color, line as u8);
    }

    /// Tiles each wall from `to_move` on. It stops at each choice of a column.
    fn tile_walls(&mut self) {
        loop {
            let seat = self.to_move;
            for line in 0..5 {
                if self.boards[seat].room(line) > 0 {
                    continue;
                }
                let columns = self.open_columns(line);
                if columns == 0 {
                    self.drop_tiles(self.boards[seat].line_color[line].into(), line as u8 + 1);
                    self.boards[seat].set_line(line, 0, 0);
                } else if self.rules.layout.chooses_columns {
                    self.phase = Phase::Tiling;
                    return;
                } else {
                    self.tile(line, members(columns)[0].into());
                }
            }
            self.to_move = self.next_seat();
            if self.to_move == self.starter {
                return self.end_round();
            }
        }
    }

    fn end_round(&mut self) {
        for seat in 0..self.players {
            let board = &mut self.boards[seat];
            let cost = self.rules.layout.floor_costs[usize::from(board.floor_spaces)];
            board.score = (board.score - i32::from(cost)).max(0);
            board.floor_spaces = 0;
            let mut discards = std::mem::take(&mut board.floor);
            if self.rules.unfinished_return {
                for line in 0..5 {
                    discards[usize::from(board.line_color[line])] += board.line_count[line];
                    board.set_line(line, 0, 0);
                }
            }
            for (color, count) in discards.into_iter().enumerate() {
                self.discard(color, count);
            }
        }
        if let Some(color @ 0..=4) = self.on_shield.take() {
            self.discard(color, 1);
        }
        (self.specials, self.shield_holder) = ([None; 10], None);
        self.marker_in_center = true;
        let no_tiles = total(&self.bag) + total(&self.lid) == 0;
        if self.has_complete_row() || no_tiles || self.round >= self.rules.max_rounds {
            self.phase = Phase::Over;
            for board in &mut self.boards[..self.players] {
                board.score += board.bonus(&self.rules.layout);
            }
        } else {
            self.phase = Phase::Deal;
            self.round += 1;
        }
    }
}
