import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Just enough JSON for the referee's messages. A missing field reads as empty, 0 or false. */
final class Json {
  private static final Json MISSING = new Json();
  private final Map<String, Json> fields = new LinkedHashMap<>();
  private final List<Json> items = new ArrayList<>();
  private String text = "";
  private String line = "";
  private int start;
  private int end;

  static Json parse(String line) {
    return read(line, 0);
  }

  boolean has(String name) {
    return fields.containsKey(name);
  }

  Json get(String name) {
    return fields.getOrDefault(name, MISSING);
  }

  Json get(int index) {
    return items.get(index);
  }

  List<Json> items() {
    return items;
  }

  /** A string, with its escapes left as they are. */
  String text() {
    return text;
  }

  double number() {
    return text.isEmpty() ? 0 : Double.parseDouble(text);
  }

  int integer() {
    return (int) number();
  }

  boolean isTrue() {
    return text.equals("true");
  }

  /** This value as the referee wrote it. */
  @Override
  public String toString() {
    return line.substring(start, end);
  }

  private static Json read(String line, int from) {
    Json value = new Json();
    int at = skip(line, from);
    value.line = line;
    value.start = at;
    char first = line.charAt(at);
    if (first == '{' || first == '[') {
      at = skip(line, at + 1);
      while (line.charAt(at) != '}' && line.charAt(at) != ']') {
        Json item = read(line, at);
        if (first == '{') {
          String name = item.text;
          item = read(line, item.end);
          value.fields.put(name, item);
        } else {
          value.items.add(item);
        }
        at = skip(line, item.end);
      }
      at++;
    } else if (first == '"') {
      at++;
      while (line.charAt(at) != '"') {
        at += line.charAt(at) == '\\' ? 2 : 1;
      }
      value.text = line.substring(value.start + 1, at++);
    } else {
      while (",]} ".indexOf(line.charAt(at)) < 0) {
        at++;
      }
      value.text = line.substring(value.start, at);
    }
    value.end = at;
    return value;
  }

  private static int skip(String line, int at) {
    while (",: ".indexOf(line.charAt(at)) >= 0) {
      at++;
    }
    return at;
  }
}
