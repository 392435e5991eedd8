// Moves and positions as text, the way every azul command writes them.
#pragma once

#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "game.hpp"
#include "json.hpp"

inline const std::string COLORS = "BYRKW";
inline const std::vector<std::string> PHASES = {"deal", "draft", "tiling", "over", "split"};
inline const std::vector<std::string> SPECIALS = {
    "", "extra:", "pull_B:", "pull_Y:", "pull_R:", "pull_K:", "pull_W:",
    "keep:", "split:", "shield:"};
inline const std::vector<std::string> COLOR_NAMES = {
    "COLOR_BLUE", "COLOR_YELLOW", "COLOR_RED", "COLOR_BLACK", "COLOR_WHITE"};
inline const std::string ON_SHIELD = "-BYRKW*";  // from NONE to MARKER

inline std::string notation(Move move) {
  if (move.is_send()) return {COLORS[move.color], '>', "123456789"[move.source]};
  const char line = "12345F"[move.line];
  if (move.is_placement()) return {line, '@', "12345"[move.column]};
  return {"123456789C"[move.source], COLORS[move.color], line};
}

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

inline Tiles read_tiles(const std::string& text) {
  Tiles tiles{};
  for (int c = 0; c < 5; c++) tiles[c] = std::count(text.begin(), text.end(), COLORS[c]);
  return tiles;
}

// Reads the `layout` of a start message or of a test vector.
inline Layout read_layout(const Json& json) {
  const auto number = [](const Json& value) { return std::stoi(value.text()); };
  Layout layout;
  const auto rows = json["wall"].items(), costs = json["floorCosts"].items();
  for (int row = 0; row < 5; row++) {
    const auto spaces = rows.at(row)["spaces"].items();
    for (int color = 0; color < 5; color++) {
      layout.columns[row][color] = 0;
      for (int column = 0; column < 5; column++) {
        const std::string printed = spaces.at(column).text();
        const bool allows = printed == COLOR_NAMES[color] || printed == "COLOR_UNSPECIFIED";
        layout.columns[row][color] |= allows << column;
      }
    }
  }
  for (const Json& space : json["multipliers"].items()) {
    const int row = number(space["row"]) - 1, column = number(space["column"]) - 1;
    layout.extra_times[row][column] = number(space["factor"]) - 1;
  }
  for (int space = 0; space < 7; space++) {
    layout.floor_costs[space + 1] = layout.floor_costs[space] + number(costs.at(space));
  }
  layout.row_bonus = number(json["bonuses"]["row"]);
  layout.column_bonus = number(json["bonuses"]["column"]);
  layout.color_bonus = number(json["bonuses"]["color"]);
  layout.chooses_columns = json["choosesColumns"].text() == "true";
  return layout;
}

inline Rules read_rules(const std::string& text, const Layout& layout) {
  static std::set<std::string> texts;  // kept here, so that a Game is quick to copy
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  Rules rules;
  rules.discards_to_bag = has("house") ? !has("=lid") : has("=bag");
  rules.unfinished_return = has("house") ? !has("=keep") : has("=return");
  rules.floor_forced = has("house") ? !has("=free") : has("=forced");
  rules.special_factories = has("=special");
  rules.layout = layout;
  rules.text = *texts.insert(text).first;
  if (has("max_rounds=")) rules.max_rounds = std::stoi(split(text, '=').back());
  return rules;
}

inline Board read_board(const std::string& text) {
  const auto parts = split(text, ':'), lines = split(parts.at(1), '/');
  const auto wall = split(parts.at(2), '/');
  Board board;
  board.score = std::stoi(parts[0]);
  for (int row = 0; row < 5; row++) {
    for (int column = 0; column < 5; column++) {
      const size_t color = COLORS.find(wall.at(row).at(column));
      if (color < 5) board.set_wall(row, column, color);
    }
    const int count = total(read_tiles(lines.at(row)));
    board.set_line(row, count ? COLORS.find(lines[row].back()) : 0, count);
  }
  board.floor = read_tiles(parts.at(3));
  board.floor_spaces = std::min(total(board.floor) + (parts[3][0] == '*'), 7);
  return board;
}

// A factory as in `keep:BBY`, or the center.
inline void read_source(Game& game, int source, const std::string& text) {
  const std::string label = text.substr(0, text.find(':') + 1);
  game.specials[source] = std::find(SPECIALS.begin(), SPECIALS.end(), label) - SPECIALS.begin();
  const Tiles tiles = read_tiles(text.substr(label.size()));
  for (int color = 0; color < 5; color++) game.add_tiles(source, color, tiles[color]);
}

inline Game read_position(const std::string& text, const Layout& layout) {
  const auto fields = split(text, ' ');
  Game game;
  game.rules = read_rules(fields.at(1), layout);
  game.players = fields.size() - 10;
  game.round = std::stoi(fields.at(2));
  game.phase = Phase(std::find(PHASES.begin(), PHASES.end(), fields.at(3)) - PHASES.begin());
  game.to_move = std::stoi(fields.at(4)) - 1;
  game.starter = std::stoi(fields.at(5)) - 1;
  auto sources = split(fields.at(6), '/');
  sources.resize(CENTER);
  sources.push_back(fields.at(7));
  game.marker_in_center = fields[7][0] == '*';
  for (int source = 0; source <= CENTER; source++) read_source(game, source, sources[source]);
  const auto bag = split(fields.at(8), ','), lid = split(fields.at(9), ',');
  for (int color = 0; color < 5; color++) {
    game.bag[color] = std::stoi(bag.at(color));
    game.lid[color] = std::stoi(lid.at(color));
  }
  for (int seat = 0; seat < game.players; seat++) {
    game.boards.at(seat) = read_board(fields[10 + seat]);
    if (fields[10 + seat].find(":shield=") == std::string::npos) continue;
    game.shield_holder = seat;
    game.on_shield = int(ON_SHIELD.find(fields[10 + seat].back())) - 1;
  }
  return game;
}

inline std::string write_tiles(const Tiles& tiles, bool marker = false) {
  std::string text = marker ? "*" : "";
  for (int color = 0; color < 5; color++) text.append(tiles[color], COLORS[color]);
  return text.empty() ? "-" : text;
}

inline std::string write_factories(const Game& game) {
  std::string text;
  for (int at = 0; at < game.factories(); at++) {
    text += (at ? "/" : "") + SPECIALS[game.specials[at]] + write_tiles(game.sources[at]);
  }
  return text;
}

inline std::string write_board(const Board& board, bool marker) {
  std::string lines, wall;
  for (int row = 0; row < 5; row++) {
    const int count = board.line_count[row];
    lines += row ? '/' : ':';
    lines += count ? std::string(count, COLORS[board.line_color[row]]) : "-";
    wall += row ? '/' : ':';
    for (int column = 0; column < 5; column++) {
      wall += board.rows[row] >> column & 1 ? COLORS[board.wall[row][column]] : '.';
    }
  }
  return std::to_string(board.score) + lines + wall + ':' + write_tiles(board.floor, marker);
}

// Give the result to `azul analyze` or `azul ask`, to see a position that your search has reached.
inline std::string write_position(const Game& game) {
  std::ostringstream out;
  out << "azul1 " << game.rules.text << ' ' << game.round << ' '
      << PHASES.at(int(game.phase)) << ' ' << game.to_move + 1 << ' ' << game.starter + 1;
  out << ' ' << write_factories(game) << ' '
      << write_tiles(game.sources[CENTER], game.marker_in_center);
  for (const Tiles& tiles : {game.bag, game.lid}) {
    for (int color = 0; color < 5; color++) out << (color ? ',' : ' ') << int(tiles[color]);
  }
  for (int seat = 0; seat < game.players; seat++) {
    const bool marker = !game.marker_in_center && game.starter == seat && game.on_shield != MARKER;
    out << ' ' << write_board(game.boards[seat], marker);
    if (game.shield_holder == seat) out << ":shield=" << ON_SHIELD[game.on_shield + 1];
  }
  return out.str();
}
