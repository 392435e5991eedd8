// Talks to the referee: one JSON message a line. Print your own logs to std::cerr.
#include <iostream>
#include <string>

#include "json.hpp"

const Json& choose(const Json& turn);  // in strategy.cpp

int main() {
  std::ios::sync_with_stdio(false);
  for (std::string line; std::getline(std::cin, line);) {
    const Json message = Json::parse(line);
    if (message.has("start")) {
      // A new game: reset what you remember. It has your seat, the rules and a random seed.
      std::cout << R"({"ready":{}})" << std::endl;
    } else if (message.has("turn")) {
      const Json& turn = message["turn"];
      const Json& move = choose(turn);
      std::cout << R"({"answer":{"turn":)" << turn["number"].source << R"(,"move":)" << move.source
                << "}}" << std::endl;
    }
  }
}
