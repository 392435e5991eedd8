// Moves and positions as text, the way every azul command writes them.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "game.hpp"

inline const std::string COLORS = "BYRKW";
inline const std::vector<std::string> PHASES = {"deal", "draft", "tiling", "over"};

inline std::string notation(Move move) {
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

inline Rules read_rules(const std::string& text) {
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  Rules rules;
  rules.discards_to_bag = has("house") ? !has("=lid") : has("=bag");
  rules.unfinished_return = has("house") ? !has("=keep") : has("=return");
  rules.floor_forced = has("house") ? !has("=free") : has("=forced");
  rules.gray = has("=gray");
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

inline Game read_position(const std::string& text) {
  const auto fields = split(text, ' ');
  Game game;
  game.rules = read_rules(fields.at(1));
  game.players = fields.size() - 10;
  game.round = std::stoi(fields.at(2));
  game.phase = Phase(std::find(PHASES.begin(), PHASES.end(), fields.at(3)) - PHASES.begin());
  game.to_move = std::stoi(fields.at(4)) - 1;
  game.starter = std::stoi(fields.at(5)) - 1;
  auto sources = split(fields.at(6), '/');
  sources.resize(CENTER);
  sources.push_back(fields.at(7));
  game.marker_in_center = fields[7][0] == '*';
  for (int source = 0; source <= CENTER; source++) {
    const Tiles tiles = read_tiles(sources[source]);
    for (int color = 0; color < 5; color++) game.add_tiles(source, color, tiles[color]);
  }
  const auto bag = split(fields.at(8), ','), lid = split(fields.at(9), ',');
  for (int color = 0; color < 5; color++) {
    game.bag[color] = std::stoi(bag.at(color));
    game.lid[color] = std::stoi(lid.at(color));
  }
  for (int seat = 0; seat < game.players; seat++) {
    game.boards.at(seat) = read_board(fields[10 + seat]);
  }
  return game;
}

inline std::string write_tiles(const Tiles& tiles, bool marker = false) {
  std::string text = marker ? "*" : "";
  for (int color = 0; color < 5; color++) text.append(tiles[color], COLORS[color]);
  return text.empty() ? "-" : text;
}

// The nearer preset, and then each option that differs from it.
inline std::string write_rules(const Rules& rules) {
  const bool house = rules.discards_to_bag + rules.unfinished_return + rules.floor_forced >= 2;
  std::string text = house ? "house" : "official";
  if (rules.discards_to_bag != house) text += house ? ",discards=lid" : ",discards=bag";
  if (rules.unfinished_return != house) text += house ? ",unfinished=keep" : ",unfinished=return";
  if (rules.floor_forced != house) text += house ? ",floor=free" : ",floor=forced";
  if (rules.gray) text += ",wall=gray";
  if (rules.max_rounds != 100) text += ",max_rounds=" + std::to_string(rules.max_rounds);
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
  out << "azul1 " << write_rules(game.rules) << ' ' << game.round << ' '
      << PHASES.at(int(game.phase)) << ' ' << game.to_move + 1 << ' ' << game.starter + 1;
  for (int f = 0; f < game.factories(); f++) out << (f ? '/' : ' ') << write_tiles(game.sources[f]);
  out << ' ' << write_tiles(game.sources[CENTER], game.marker_in_center);
  for (const Tiles& tiles : {game.bag, game.lid}) {
    for (int color = 0; color < 5; color++) out << (color ? ',' : ' ') << int(tiles[color]);
  }
  for (int seat = 0; seat < game.players; seat++) {
    out << ' ' << write_board(game.boards[seat], !game.marker_in_center && game.starter == seat);
  }
  return out.str();
}
