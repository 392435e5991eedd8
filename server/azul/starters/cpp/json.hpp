// Just enough JSON for the referee's messages. A missing field reads as empty or 0.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

class Json {
 public:
  // The line must outlive the result.
  static Json parse(std::string_view line) {
    size_t at = 0;
    return read(line, at);
  }

  std::string_view source;  // this value as the referee wrote it
  std::vector<Json> items;

  bool has(std::string_view name) const { return !(*this)[name].source.empty(); }
  const Json& operator[](int index) const { return items.at(index); }
  const Json& operator[](std::string_view name) const {
    static const Json missing;
    for (size_t i = 0; i < names.size(); i++) {
      if (names[i] == name) return items[i];
    }
    return missing;
  }

  // A string, with its escapes left as they are.
  std::string_view text() const {
    return source.substr(0, 1) == "\"" ? source.substr(1, source.size() - 2) : source;
  }
  double number() const { return std::atof(std::string(text()).c_str()); }
  int integer() const { return static_cast<int>(number()); }

 private:
  std::vector<std::string_view> names;

  static char next(std::string_view line, size_t& at) {
    at = line.find_first_not_of(",: ", at);
    return line.at(at);
  }

  static Json read(std::string_view line, size_t& at) {
    Json value;
    const char first = next(line, at);
    const size_t start = at++;
    if (first == '{' || first == '[') {
      while (next(line, at) != '}' && line[at] != ']') {
        if (first == '{') value.names.push_back(read(line, at).text());
        value.items.push_back(read(line, at));
      }
      at++;
    } else if (first == '"') {
      while (line.at(at) != '"') at += line[at] == '\\' ? 2 : 1;
      at++;
    } else {
      at = line.find_first_of(",]} ", at);
    }
    value.source = line.substr(start, at - start);
    return value;
  }
};
