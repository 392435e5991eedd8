// The rules of Azul, for looking ahead. A Game is a plain value: copy it with `=`.
// Seats, factories, colors, lines and columns all count from 0.
// After a change here, check it: azul vectors | ./bot --vectors
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

constexpr int CENTER = 9;  // the source after the factories
constexpr int FLOOR = 5;   // the destination after the lines
constexpr int NONE = -1;
constexpr int MARKER = 5;  // the piece after the colors

// The kinds of factory. PULL + color pulls that color.
enum Special : uint8_t { ORDINARY, EXTRA, PULL, KEEP = PULL + 5, SPLIT, SHIELD };

// How many tiles there are of each color: blue, yellow, red, black, white.
using Tiles = std::array<uint8_t, 5>;

inline int total(const Tiles& tiles) {
  return tiles[0] + tiles[1] + tiles[2] + tiles[3] + tiles[4];
}

// A set of small numbers is an integer with a bit for each. MEMBERS[set] lists them.
struct Members {
  uint8_t size = 0, at[10] = {};
};
inline constexpr auto MEMBERS = [] {
  std::array<Members, 1024> table{};
  for (int set = 0; set < 1024; set++) {
    for (uint8_t bit = 0; bit < 10; bit++) {
      if (set >> bit & 1) table[set].at[table[set].size++] = bit;
    }
  }
  return table;
}();

// RUNS[spaces][at] is the length of the unbroken run through `at`, in a row or column.
inline constexpr auto RUNS = [] {
  std::array<std::array<uint8_t, 5>, 32> table{};
  for (int spaces = 0; spaces < 32; spaces++) {
    for (int at = 0; at < 5; at++) {
      int low = at, high = at;
      while (low > 0 && spaces >> (low - 1) & 1) low--;
      while (spaces >> (high + 1) & 1) high++;
      table[spaces][at] = high - low + 1;
    }
  }
  return table;
}();

class Random {
 public:
  explicit Random(uint64_t seed) : state(seed) {}

  int below(int limit) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 32) * limit >> 32;
  }

  // An index, with a chance in proportion to its weight. The weights add up to `sum`.
  template <class Weights>
  int weighted(const Weights& weights, int sum) {
    int pick = below(sum), index = 0;
    for (int i = 0; i < 4; i++) index += (pick -= weights[i]) >= 0;
    return index;
  }

 private:
  uint64_t state;
};

// Takes a color from a source to a line. In some variants a move may also place a line's tile in a
// column, or send a color from the split factory to the neighbor `source`.
struct Move {
  int source = NONE, color = NONE, line = NONE, column = NONE;

  static Move take(int source, int color, int line) { return {source, color, line, NONE}; }
  static Move place(int line, int column) { return {NONE, NONE, line, column}; }
  static Move send(int color, int neighbor) { return {neighbor, color, NONE, NONE}; }
  bool is_placement() const { return column != NONE; }
  bool is_send() const { return line == NONE; }
};

// What is printed on a board. The referee tells it, and these are the numbers of the usual one.
struct Layout {
  // By row and color, the set of columns whose print allows that color.
  uint8_t columns[5][5] = {
      {1, 2, 4, 8, 16}, {2, 4, 8, 16, 1}, {4, 8, 16, 1, 2}, {8, 16, 1, 2, 4}, {16, 1, 2, 4, 8}};
  uint8_t extra_times[5][5] = {};  // by row and column: 1 where a tile scores double
  uint8_t floor_costs[8] = {0, 1, 2, 4, 6, 8, 11, 14};  // by the spaces used
  uint8_t row_bonus = 2, column_bonus = 7, color_bonus = 10;
  bool chooses_columns = false;
};

struct Rules {
  bool discards_to_bag = false, unfinished_return = false, floor_forced = false;
  bool special_factories = false;
  int max_rounds = 100;
  Layout layout;
  std::string_view text = "official";  // as a position has it
};

enum class Phase { deal, draft, tiling, over, split };

// Change the lines and the wall only with set_line and set_wall, which keep the sets right.
struct Board {
  int score = 0;
  int floor_spaces = 0;  // the marker counts too
  Tiles floor{};
  std::array<uint8_t, 5> line_color{}, line_count{};
  std::array<uint8_t, 5> rows{}, columns{};              // the set of spaces that hold a tile
  std::array<uint8_t, 5> color_rows{}, color_columns{};  // the set in which a color stands
  std::array<uint8_t, 5> accepts{31, 31, 31, 31, 31};    // the set of lines that take a color
  std::array<std::array<uint8_t, 5>, 5> wall{};          // the colors, where `rows` has a tile

  // The free spaces of a line. The floor has none.
  int room(int line) const { return line == FLOOR ? 0 : line + 1 - line_count[line]; }

  void set_line(int line, int color, int count) {
    line_color[line] = color;
    line_count[line] = count;
    const int bit = 1 << line, if_empty = count ? 0 : bit;
    for (int c = 0; c < 5; c++) accepts[c] = (accepts[c] & ~bit) | (if_empty & ~color_rows[c]);
    accepts[color] |= (count > 0 && count <= line) << line;
  }

  // Call set_line for this row afterwards.
  void set_wall(int row, int column, int color) {
    wall[row][column] = color;
    rows[row] |= 1 << column;
    columns[column] |= 1 << row;
    color_rows[color] |= 1 << row;
    color_columns[color] |= 1 << column;
  }

  // What a tile would score on this space.
  int points(const Layout& layout, int row, int column) const {
    const int across = RUNS[rows[row]][column], down = RUNS[columns[column]][row];
    return (across + down - (across == 1 || down == 1)) * (1 + layout.extra_times[row][column]);
  }

  int complete_rows() const { return std::count(rows.begin(), rows.end(), 31); }

  int bonus(const Layout& layout) const {
    return layout.row_bonus * complete_rows() +
           layout.column_bonus * std::count(columns.begin(), columns.end(), 31) +
           layout.color_bonus * std::count(color_rows.begin(), color_rows.end(), 31);
  }
};

struct Game {
  Rules rules;
  int players = 2, round = 1, to_move = 0;
  int starter = 0;  // of the next round
  Phase phase = Phase::deal;
  bool marker_in_center = true;
  std::array<Tiles, 10> sources{};    // the factories, then CENTER. Fill them with add_tiles
  std::array<uint16_t, 5> holders{};  // the set of sources that hold a color
  Tiles bag{20, 20, 20, 20, 20}, lid{};
  std::array<Board, 4> boards{};
  std::array<uint8_t, 10> specials{};  // each source's kind in this round
  int shield_holder = NONE;            // a seat
  int on_shield = NONE;                // a color, or MARKER

  int factories() const { return 2 * players + 1; }

  // There are none while the game waits for a deal, or is over.
  std::vector<Move> legal_moves() const {
    if (phase == Phase::split) return sends();
    std::vector<Move> moves;
    if (phase == Phase::tiling) {
      const int line = line_to_place();
      for (int column = 0; column < 5; column++) {
        if (open_columns(line) >> column & 1) moves.push_back(Move::place(line, column));
      }
    }
    for (int source = 0; source <= CENTER; source++) {
      for (int color = 0; color < 5; color++) {
        if (!sources[source][color]) continue;
        const Members& lines = MEMBERS[destinations(color)];
        for (int i = 0; i < lines.size; i++) {
          moves.push_back(Move::take(source, color, lines.at[i]));
        }
      }
    }
    return moves;
  }

  // Makes a legal move, and scores the round if the move ends it. It does not deal.
  void play(Move move) {
    if (move.is_placement()) {
      tile(move.line, move.column);
      tile_walls();
      return;
    }
    if (move.is_send()) {
      send(move);
    } else {
      take(move);
    }
    if (phase == Phase::split) return;  // the same seat moves again
    to_move = next_seat();
    if (!(holders[0] | holders[1] | holders[2] | holders[3] | holders[4])) {
      to_move = starter;
      tile_walls();
    }
  }

  // Fills the factories at random, in Phase::deal.
  void deal(Random& random) {
    int left = total(bag);
    for (int factory = 0; factory < factories(); factory++) {
      for (int i = 0; i < 4; i++) {
        if (!left) {
          std::swap(bag, lid);
          if (!(left = total(bag))) break;
        }
        const int color = random.weighted(bag, left--);
        bag[color]--;
        add_tiles(factory, color, 1);
      }
    }
    if (rules.special_factories) deal_specials(random);
    phase = Phase::draft;
  }

  // Lets the special factories act on the tiles as they were drawn.
  void set_up(int extra_color) {
    for (int factory = 0; factory < factories(); factory++) {
      const int kind = specials[factory], color = kind - PULL;
      if (kind == EXTRA && extra_color != NONE) add_tiles(factory, extra_color, 1);
      if (kind < PULL || kind >= KEEP) continue;
      for (const int from : {neighbor(factory, -1), neighbor(factory, 1)}) {
        slide(from, factory, color, sources[from][color] > 0);
      }
    }
  }

  // Each legal move is as likely as any other.
  Move random_move(Random& random) const {
    const auto one_of = [&](int set) { return MEMBERS[set].at[random.below(MEMBERS[set].size)]; };
    if (phase == Phase::tiling) {
      const int line = line_to_place();
      return Move::place(line, one_of(open_columns(line)));
    }
    if (phase == Phase::split) return sends()[random.below(2)];
    int moves[5], sum = 0;
    for (int c = 0; c < 5; c++) {
      sum += moves[c] = MEMBERS[holders[c]].size * MEMBERS[destinations(c)].size;
    }
    const int color = random.weighted(moves, sum);
    const int source = one_of(holders[color]);
    return Move::take(source, color, one_of(destinations(color)));
  }

  // Plays to the end with random moves and deals, and returns the number of moves.
  int playout(Random& random) {
    int moves = 0;
    for (; phase != Phase::over; moves++) {
      if (phase == Phase::deal) deal(random);
      play(random_move(random));
    }
    return moves;
  }

  // A seat's score less that of its best rival.
  int lead(int seat) const {
    int best = 0;
    for (int rival = 0; rival < players; rival++) {
      if (rival != seat) best = std::max(best, boards[rival].score);
    }
    return boards[seat].score - best;
  }

  // In a game that is over, whether a seat wins or shares the win.
  bool wins(int seat) const {
    const auto rank = [](const Board& board) { return board.score * 6 + board.complete_rows(); };
    return std::all_of(boards.begin(), boards.begin() + players,
                       [&](const Board& board) { return rank(board) <= rank(boards[seat]); });
  }

  bool has_complete_row() const {
    return std::any_of(boards.begin(), boards.begin() + players,
                       [](const Board& board) { return board.complete_rows() > 0; });
  }

  void add_tiles(int source, int color, int count) {
    sources[source][color] += count;
    holders[color] |= (count > 0) << source;
  }

 private:
  int next_seat() const { return to_move + 1 == players ? 0 : to_move + 1; }

  // The set of lines, and FLOOR, to which the seat to move may take a color.
  int destinations(int color) const {
    const int lines = boards[to_move].accepts[color];
    return rules.floor_forced && lines ? lines : lines | 1 << FLOOR;
  }

  int line_to_place() const {
    int line = 0;
    while (boards[to_move].room(line)) line++;
    return line;
  }

  // The set of columns that can take a full line's tile.
  int open_columns(int line) const {
    const Board& board = boards[to_move];
    const int color = board.line_color[line];
    return rules.layout.columns[line][color] & ~(board.rows[line] | board.color_columns[color]);
  }

  // The factory of this kind, or a number past the last.
  int find(Special kind) const {
    return std::find(specials.begin(), specials.end(), kind) - specials.begin();
  }

  // The next factory of the ring in a direction. A shield that somebody holds has left it.
  int neighbor(int factory, int step) const {
    const int next = (factory + step + factories()) % factories();
    return shield_holder != NONE && specials[next] == SHIELD ? neighbor(next, step) : next;
  }

  void slide(int from, int to, int color, int count) {
    if (!(sources[from][color] -= count)) holders[color] &= ~(1 << from);
    add_tiles(to, color, count);
  }

  void deal_specials(Random& random) {
    for (int placed = 0; placed < players;) {
      const auto kind = Special(1 + random.below(9));
      const int factory = random.below(factories());
      if (specials[factory] != ORDINARY || find(kind) < factories()) continue;
      specials[factory] = kind;
      placed++;
    }
    int color = NONE;
    if (find(EXTRA) < factories()) {
      if (!total(bag)) std::swap(bag, lid);
      if (total(bag)) bag[color = random.weighted(bag, total(bag))]--;
    }
    set_up(color);
  }

  // The first color that is left on the split factory goes to one of its two neighbors.
  std::vector<Move> sends() const {
    const int split = find(SPLIT), one = neighbor(split, -1), other = neighbor(split, 1);
    int color = 0;
    while (!sources[split][color]) color++;
    return {Move::send(color, std::min(one, other)), Move::send(color, std::max(one, other))};
  }

  void send(Move move) {
    const int split = find(SPLIT);
    slide(split, move.source, move.color, sources[split][move.color]);
    if (!total(sources[split])) phase = Phase::draft;
  }

  // A piece of the seat to move falls. Says whether the shield catches it.
  bool catches(int piece) {
    if (shield_holder != to_move || on_shield != NONE) return false;
    on_shield = piece;
    return true;
  }

  void take(Move move) {
    Board& board = boards[to_move];
    Tiles& source = sources[move.source];
    const int taken = source[move.color];
    source[move.color] = 0;
    const Tiles rest = source;
    source = {};
    for (int color = 0; color < 5; color++) holders[color] &= ~(1 << move.source);
    const int kind = specials[move.source];
    if (kind == KEEP || kind == SPLIT) {
      for (int color = 0; color < 5; color++) add_tiles(move.source, color, rest[color]);
      if (kind == SPLIT && total(rest)) phase = Phase::split;
    } else {
      for (int color = 0; color < 5; color++) add_tiles(CENTER, color, rest[color]);
      if (kind == SHIELD) shield_holder = to_move;
    }
    if (marker_in_center && move.source == CENTER) {
      marker_in_center = false;
      starter = to_move;
      if (!catches(MARKER)) board.floor_spaces = std::min(board.floor_spaces + 1, 7);
    }
    const int placed = std::min(taken, board.room(move.line));
    if (placed) board.set_line(move.line, move.color, board.line_count[move.line] + placed);
    drop(move.color, taken - placed);
  }

  void drop(int color, int count) {
    Board& board = boards[to_move];
    if (shield_holder == to_move && count && catches(color)) count--;
    const int fitting = std::min(count, 7 - board.floor_spaces);
    board.floor[color] += fitting;
    board.floor_spaces += fitting;
    discard(color, count - fitting);
  }

  void discard(int color, int count) { (rules.discards_to_bag ? bag : lid)[color] += count; }

  void tile(int line, int column) {
    Board& board = boards[to_move];
    const int color = board.line_color[line];
    board.score += board.points(rules.layout, line, column);
    board.set_wall(line, column, color);
    board.set_line(line, 0, 0);
    discard(color, line);
  }

  // Tiles each wall from `to_move` on. It stops at each choice of a column.
  void tile_walls() {
    do {
      Board& board = boards[to_move];
      for (int line = 0; line < 5; line++) {
        if (board.room(line)) continue;
        const int columns = open_columns(line);
        if (!columns) {
          drop(board.line_color[line], line + 1);
          board.set_line(line, 0, 0);
        } else if (rules.layout.chooses_columns) {
          phase = Phase::tiling;
          return;
        } else {
          tile(line, MEMBERS[columns].at[0]);
        }
      }
      to_move = next_seat();
    } while (to_move != starter);
    end_round();
  }

  void end_round() {
    for (int seat = 0; seat < players; seat++) {
      Board& board = boards[seat];
      board.score = std::max(0, board.score - rules.layout.floor_costs[board.floor_spaces]);
      for (int color = 0; color < 5; color++) discard(color, board.floor[color]);
      board.floor = {};
      board.floor_spaces = 0;
      if (!rules.unfinished_return) continue;
      for (int line = 0; line < 5; line++) {
        discard(board.line_color[line], board.line_count[line]);
        board.set_line(line, 0, 0);
      }
    }
    if (on_shield != NONE && on_shield != MARKER) discard(on_shield, 1);
    specials = {};
    shield_holder = on_shield = NONE;
    marker_in_center = true;
    if (has_complete_row() || total(bag) + total(lid) == 0 || round >= rules.max_rounds) {
      phase = Phase::over;
      for (int at = 0; at < players; at++) boards[at].score += boards[at].bonus(rules.layout);
    } else {
      phase = Phase::deal;
      round++;
    }
  }
};
