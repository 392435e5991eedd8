// Is the simulator right (--vectors), and how fast is it (--bench)?
#pragma once

#include <chrono>
#include <iostream>
#include <stdexcept>

#include "json.hpp"
#include "notation.hpp"

inline void expect(const std::string& what, const std::string& found, const std::string& right) {
  if (found == right) return;
  throw std::runtime_error(what + "\n  found    " + found + "\n  expected " + right);
}

inline Game after(Game game, Move move) {
  game.play(move);
  return game;
}

inline size_t sequences(const Game& game, int length) {
  if (length == 1) return game.legal_moves().size();
  size_t count = 0;
  for (const Move move : game.legal_moves()) count += sequences(after(game, move), length - 1);
  return count;
}

// What all deals have in common: each factory's size, and the position with their tiles put back.
// With special factories, only their number and the sum of bag and lid are the same each time.
inline std::string undealt(Game game) {
  std::string sizes;
  for (Tiles& tiles : game.sources) {
    sizes += std::to_string(total(tiles));
    for (int color = 0; color < 5; color++) game.bag[color] += tiles[color];
    tiles = {};
  }
  if (game.rules.special_factories) {
    sizes = std::to_string(10 - std::count(game.specials.begin(), game.specials.end(), ORDINARY));
    game.specials = {};
    for (int color = 0; color < 5; color++) game.bag[color] += game.lid[color];
    game.lid = {};
  }
  return sizes + ' ' + write_position(game);
}

inline void check_deal(Game game, const Json& deal, Random& random) {
  const Game right = read_position(deal["position"].text(), game.rules.layout);
  Game given = game;
  int factory = 0, extra_color = NONE;
  for (const Json& item : deal["factories"].items()) {
    const std::string word = item.text(), drawn = word.substr(0, word.find('+'));
    read_source(given, factory++, drawn);
    if (drawn != word) extra_color = COLORS.find(word.back());
  }
  given.set_up(extra_color);
  expect("the factories after a deal", write_factories(given), write_factories(right));
  game.deal(random);
  expect("a deal", undealt(game), undealt(right));
}

inline void check_moves(const Game& game, const std::vector<Json>& listed, Random& random) {
  const std::vector<Move> moves = game.legal_moves();
  std::string found, right;
  for (const Move move : moves) found += notation(move) + ' ';
  for (const Json& entry : listed) right += entry["move"].text() + ' ';
  expect("the legal moves", found, right);
  for (size_t i = 0; i < moves.size(); i++) {
    const std::string position = write_position(after(game, moves[i]));
    expect("after " + notation(moves[i]), position, listed[i]["position"].text());
    const std::string drawn = notation(game.random_move(random));
    if (right.find(drawn) == std::string::npos) expect("a random move", drawn, right);
  }
}

inline void check_result(const Game& game, const Json& result) {
  std::string scores, winners, right_scores, right_winners;
  for (int seat = 0; seat < game.players; seat++) {
    scores += std::to_string(game.boards[seat].score) + ' ';
    if (game.wins(seat)) winners += std::to_string(seat) + ' ';
  }
  for (const Json& score : result["scores"].items()) right_scores += score.text() + ' ';
  for (const Json& seat : result["winners"].items()) right_winners += seat.text() + ' ';
  expect("the scores", scores, right_scores);
  expect("the winners", winners, right_winners);
  const char* otherwise = total(game.bag) + total(game.lid) ? "round_limit" : "no_tiles";
  expect("the ending", game.has_complete_row() ? "row_completed" : otherwise,
         result["ending"].text());
}

inline void check_vector(const Json& vector, Random& random) {
  Game game = read_position(vector["position"].text(), read_layout(vector["layout"]));
  expect("the position", write_position(game), vector["position"].text());
  check_moves(game, vector["moves"].items(), random);
  int length = 0;
  for (const Json& count : vector["counts"].items()) {
    const std::string found = std::to_string(sequences(game, ++length));
    expect("the sequences of length " + std::to_string(length), found, count.text());
  }
  if (game.phase == Phase::over) check_result(game, vector["result"]);
  if (game.phase == Phase::deal) check_deal(game, vector["deal"], random);
}

// Reads the lines of `azul vectors`, and returns the exit code.
inline int check_vectors() {
  Random random(1);
  int checked = 0;
  for (std::string line; std::getline(std::cin, line);) {
    if (line.find_first_not_of(" \r") == std::string::npos) continue;
    checked++;
    try {
      check_vector({line}, random);
    } catch (const std::exception& error) {
      std::cerr << "Vector " << checked << " differs: " << error.what() << '\n'
                << "  in " << line.substr(0, line.find("\"moves\"")) << '\n';
      return 1;
    }
  }
  std::cout << checked << " vectors agree\n";
  return 0;
}

inline void bench(int games) {
  Random random(1);
  double moves = 0, points = 0;
  const auto began = std::chrono::steady_clock::now();
  for (int i = 0; i < games; i++) {
    Game game;
    moves += game.playout(random);
    points += game.boards[0].score + game.boards[1].score;
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  std::printf("{\"moves_per_s\": %.0f, \"mean_moves\": %.2f, \"mean_score\": %.3f}\n",
              moves / took.count(), moves / games, points / games / 2);
}
