import java.util.ArrayList;
import java.util.List;

/** Just enough JSON to find a few fields. A missing one is empty. */
record Json(String source) {
  /** The items of an array. For an object, its names and values in turn. */
  List<Json> items() {
    List<Json> found = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int at = 0; at < source.length(); at++) {
      char c = source.charAt(at);
      if (c == '"') {
        for (at++; source.charAt(at) != '"'; at++) {
          at += source.charAt(at) == '\\' ? 1 : 0;
        }
      } else if (c == '{' || c == '[') {
        start = ++depth == 1 ? at + 1 : start;
      } else if (c == '}' || c == ']' ? --depth == 0 : depth == 1 && (c == ',' || c == ':')) {
        String item = source.substring(start, at).strip();
        if (!item.isEmpty()) {
          found.add(new Json(item));
        }
        start = at + 1;
      }
    }
    return found;
  }

  Json get(String name) {
    List<Json> parts = items();
    for (int i = 0; i + 1 < parts.size(); i += 2) {
      if (parts.get(i).text().equals(name)) {
        return parts.get(i + 1);
      }
    }
    return new Json("");
  }

  boolean exists() {
    return !source.isEmpty();
  }

  /** A number's digits, or a string with its escapes left as they are. */
  String text() {
    return source.startsWith("\"") ? source.substring(1, source.length() - 1) : source;
  }

  int number() {
    return Integer.parseInt(text());
  }

  /** The result is plain ASCII, so the encoding of System.out does not matter. */
  static String quote(String text) {
    var out = new StringBuilder("\"");
    for (char c : text.toCharArray()) {
      boolean isPlain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
      out.append(isPlain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
    }
    return out.append('"').toString();
  }
}
