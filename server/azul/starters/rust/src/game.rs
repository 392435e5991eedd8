//! The rules of Azul, for looking ahead. A `Game` is a plain value: copy it with `=`.
//! Seats, factories, colors, lines and columns all count from 0.
//! After a change here, check it: `azul vectors | target/release/bot --vectors`

use std::array::from_fn;

/// The source after the factories.
pub const CENTER: usize = 9;
/// The destination after the lines.
pub const FLOOR: usize = 5;
/// By the spaces used.
pub const FLOOR_COSTS: [i32; 8] = [0, 1, 2, 4, 6, 8, 11, 14];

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
    /// On the gray wall only.
    Place { line: usize, column: usize },
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub discards_to_bag: bool,
    pub unfinished_return: bool,
    pub floor_forced: bool,
    pub gray: bool,
    pub max_rounds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Deal,
    Draft,
    Tiling,
    Over,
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
    pub fn points(&self, row: usize, column: usize) -> i32 {
        let (across, down) = (run(self.rows[row], column), run(self.columns[column], row));
        across + down - i32::from(across == 1 || down == 1)
    }

    pub fn bonus(&self) -> i32 {
        2 * complete(self.rows) + 7 * complete(self.columns) + 10 * complete(self.color_rows)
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
        }
    }

    pub fn factories(&self) -> usize {
        2 * self.players + 1
    }

    /// There are none while the game waits for a deal, or is over.
    pub fn legal_moves(&self) -> Vec<Move> {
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
                self.tile_walls();
            }
            Move::Take {
                source,
                color,
                line,
            } => {
                self.take(source, color, line);
                self.to_move = self.next_seat();
                if self.holders.iter().fold(0, |all, set| all | set) == 0 {
                    self.to_move = self.starter;
                    self.tile_walls();
                }
            }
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
        self.phase = Phase::Draft;
    }

    /// Each legal move is as likely as any other.
    pub fn random_move(&self, random: &mut Random) -> Move {
        if self.phase == Phase::Tiling {
            let line = self.line_to_place();
            let column = random.one_of(self.open_columns(line));
            return Move::Place { line, column };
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
        if self.rules.gray {
            31 & !(board.rows[line] | board.color_columns[color])
        } else {
            1 << ((line + color) % 5)
        }
    }

    fn take(&mut self, source: usize, color: usize, line: usize) {
        let taken = std::mem::take(&mut self.sources[source][color]);
        for other in 0..5 {
            let count = std::mem::take(&mut self.sources[source][other]);
            self.holders[other] &= !(1 << source);
            self.add_tiles(CENTER, other, count);
        }
        let board = &mut self.boards[self.to_move];
        if self.marker_in_center && source == CENTER {
            self.marker_in_center = false;
            self.starter = self.to_move;
            board.floor_spaces = (board.floor_spaces + 1).min(7);
        }
        let placed = taken.min(board.room(line));
        if placed > 0 {
            board.set_line(line, color, board.line_count[line] + placed);
        }
        self.drop_tiles(color, taken - placed);
    }

    fn drop_tiles(&mut self, color: usize, count: u8) {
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
        board.score += board.points(line, column);
        board.set_wall(line, column, color);
        board.set_line(line, 0, 0);
        self.discard(color, line as u8);
    }

    /// Tiles each wall from `to_move` on. On the gray wall it stops at each choice of a column.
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
                } else if self.rules.gray {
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
            board.score = (board.score - FLOOR_COSTS[usize::from(board.floor_spaces)]).max(0);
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
        self.marker_in_center = true;
        let no_tiles = total(&self.bag) + total(&self.lid) == 0;
        if self.has_complete_row() || no_tiles || self.round >= self.rules.max_rounds {
            self.phase = Phase::Over;
            for board in &mut self.boards[..self.players] {
                board.score += board.bonus();
            }
        } else {
            self.phase = Phase::Deal;
            self.round += 1;
        }
    }
}
