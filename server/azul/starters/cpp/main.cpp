// Talks to the referee: one JSON message a line. Print your own logs to std::cerr.
#include <cmath>
#include <iostream>
#include <string>

#include "checks.hpp"
#include "json.hpp"
#include "notation.hpp"
#include "search.hpp"
#include "strategy.hpp"

static void play(Answer (*strategy)(const Turn&)) {
  Random random(0);
  Layout layout;
  for (std::string line; std::getline(std::cin, line);) {
    const Json message{line};
    if (const Json start = message["start"]; start.exists()) {
      // A new game: reset what you remember.
      random = Random(std::stoull(start["rngSeed"].text()));
      layout = read_layout(start["layout"]);
      std::cout << R"({"ready":{"understands":["layout","special_factories"]}})" << std::endl;
    } else if (const Json turn = message["turn"]; turn.exists()) {
      const Json clock = turn["seconds"];
      const double seconds = clock.exists() ? std::stod(clock.text()) : INFINITY;
      const Answer answer =
          strategy({read_position(turn["state"]["position"].text(), layout), seconds, random});
      std::cout << R"({"answer":{"turn":)" << turn["number"].text() << R"(,"move":)"
                << Json::quote(notation(answer.move));
      if (std::isfinite(answer.value.value_or(NAN))) std::cout << R"(,"value":)" << *answer.value;
      std::cout << R"(,"note":)" << Json::quote(answer.note) << "}}" << std::endl;
    }
  }
}

// Takes an argument such as `c=1.4`, and says whether that is a known option with a number.
static bool set_option(const std::string& word) {
  const size_t equals = word.find('=');
  const auto option = options.find(word.substr(0, equals));
  if (equals == std::string::npos || option == options.end()) return false;
  std::istringstream value(word.substr(equals + 1));
  return value >> option->second && value.eof();
}

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  std::string flag;
  for (const std::string word : std::vector<char*>(argv + 1, argv + argc)) {
    if (word[0] == '-') {
      flag = word;
    } else if (!set_option(word)) {
      std::cerr << word << " is not NAME=NUMBER for one of the options in strategy.cpp.\n";
      return 2;
    }
  }
  if (flag == "--vectors") return check_vectors();
  if (flag == "--bench") {
    bench(200000);
  } else if (flag == "--search" || flag.empty()) {
    play(flag.empty() ? choose : search);
  } else {
    std::cerr << "The flags are --search, --vectors and --bench.\n";
    return 2;
  }
}
