// Just enough JSON to find a few fields. A missing one is empty.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

struct Json {
  std::string_view source;

  // The items of an array. For an object, its names and values in turn.
  std::vector<Json> items() const {
    std::vector<Json> found;
    size_t start = 0;
    int depth = 0;
    for (size_t at = 0; at < source.size(); at++) {
      const char c = source[at];
      if (c == '"') {
        for (at++; source.at(at) != '"'; at++) at += source[at] == '\\';
      } else if (c == '{' || c == '[') {
        if (++depth == 1) start = at + 1;
      } else if (c == '}' || c == ']' ? --depth == 0 : depth == 1 && (c == ',' || c == ':')) {
        start = source.find_first_not_of(' ', start);
        if (start < at) found.push_back({source.substr(start, at - start)});
        start = at + 1;
      }
    }
    return found;
  }

  Json operator[](std::string_view name) const {
    const std::vector<Json> parts = items();
    for (size_t i = 0; i + 1 < parts.size(); i += 2) {
      if (parts[i].text() == name) return parts[i + 1];
    }
    return {};
  }

  bool exists() const { return !source.empty(); }

  // A number's digits, or a string with its escapes left as they are.
  std::string text() const {
    const bool is_string = exists() && source[0] == '"';
    return std::string(is_string ? source.substr(1, source.rfind('"') - 1) : source);
  }

  static std::string quote(const std::string& text) {
    std::string out = "\"";
    for (const unsigned char c : text) {
      char escape[8];
      std::snprintf(escape, sizeof escape, c < ' ' || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
      out += escape;
    }
    return out + '"';
  }
};
