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
  for (std::string line; std::getline(std::cin, line);) {
    const Json message{line};
    if (const Json start = message["start"]; start.exists()) {
      // A new game: reset what you remember.
      random = Random(std::stoull(start["rngSeed"].text()));
      std::cout << R"({"ready":{}})" << std::endl;
    } else if (const Json turn = message["turn"]; turn.exists()) {
      const Json clock = turn["seconds"];
      const double seconds = clock.exists() ? std::stod(clock.text()) : INFINITY;
      const Answer answer =
          strategy({read_position(turn["state"]["position"].text()), seconds, random});
      std::cout << R"({"answer":{"turn":)" << turn["number"].text() << R"(,"move":)"
                << Json::quote(notation(answer.move));
      if (std::isfinite(answer.value.value_or(NAN))) std::cout << R"(,"value":)" << *answer.value;
      std::cout << R"(,"note":)" << Json::quote(answer.note) << "}}" << std::endl;
    }
  }
}

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  const std::string flag = argc > 1 ? argv[1] : "";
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
