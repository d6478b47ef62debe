package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.model.LockstepException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** One place in a config file. Its errors give the file, the line and the key. */
record Setting(Path file, UnaryOperator<@Nullable String> environment, String key, Node node) {
  private static final Pattern VARIABLE = Pattern.compile("\\$?\\$\\{(\\w+)}");

  /** The keys of a map. One that is written with no value counts as absent. */
  record Section(Setting whole, Map<String, Setting> entries) {
    Optional<Setting> get(String name) {
      return Optional.ofNullable(entries.get(name)).filter(entry -> !entry.isBlank());
    }

    Setting require(String name) {
      return get(name)
          .orElseThrow(
              () ->
                  entries
                      .getOrDefault(name, whole)
                      .error(
                          entries.containsKey(name)
                              ? "it has no value. Give it one"
                              : "'" + name + "' is missing. Add it"));
    }
  }

  boolean isMap() {
    return node instanceof MappingNode;
  }

  private boolean isBlank() {
    return node.getTag().equals(Tag.NULL)
        || (node instanceof ScalarNode scalar && scalar.getValue().isBlank());
  }

  /** The value, with each {@code ${NAME}} taken from the environment. */
  String text() {
    return expand(false);
  }

  /** The same for a URL. A variable in its login is text, and is escaped as such. */
  String url() {
    return expand(true);
  }

  private String expand(boolean url) {
    if (!(node instanceof ScalarNode scalar)) {
      throw error("expected a single value, not a list or a map");
    }
    String written = scalar.getValue();
    int login = written.indexOf("://");
    return VARIABLE
        .matcher(written)
        .replaceAll(
            variable -> {
              if (variable.group().startsWith("$$")) {
                return Matcher.quoteReplacement(variable.group().substring(1));
              }
              String value = environment.apply(variable.group(1));
              if (value == null) {
                throw error(
                    "the environment variable " + variable.group(1) + " is not set. Export it");
              }
              boolean inPassword =
                  url
                      && login >= 0
                      && written.lastIndexOf(':', variable.start()) > login
                      && variable.end() <= written.lastIndexOf('@');
              return Matcher.quoteReplacement(
                  inPassword ? URLEncoder.encode(value, UTF_8).replace("+", "%20") : value);
            });
  }

  /** Runs a parser whose own errors do not know the place. */
  <T> T parsed(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (LockstepException invalid) {
      throw error(invalid.getMessage());
    }
  }

  Duration duration() {
    return parsed(text(), Durations::parse);
  }

  int count() {
    String digits = text().strip();
    if (!digits.matches("\\d{1,9}") || Integer.parseInt(digits) == 0) {
      throw error(
          "'" + digits + "' is not a whole number from 1 to 999999999. Write it in digits alone");
    }
    return Integer.parseInt(digits);
  }

  boolean flag() {
    return switch (text().strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw error("'" + text() + "' is neither true nor false");
    };
  }

  /** The items of a list. A single value stands for a list of one. */
  List<Setting> items() {
    return node instanceof SequenceNode list
        ? list.getValue().stream().map(item -> child(key, item)).toList()
        : List.of(this);
  }

  /** A map whose keys are the user's own. */
  Map<String, Setting> entries() {
    if (!(node instanceof MappingNode map)) {
      throw error("expected keys with values, as in 'key: value'");
    }
    Map<String, Setting> entries = new LinkedHashMap<>();
    for (NodeTuple entry : map.getValue()) {
      Setting name = child(key, entry.getKeyNode());
      if (entries.put(name.text(), child(name.text(), entry.getValueNode())) != null) {
        throw name.error(name.quoted() + " is given twice. Keep one");
      }
    }
    return entries;
  }

  /** A map that may hold only these keys. */
  Section section(String... known) {
    Section section = new Section(this, entries());
    for (NodeTuple entry : ((MappingNode) node).getValue()) {
      Setting name = child(key, entry.getKeyNode());
      String written = name.text();
      if (!List.of(known).contains(written)) {
        String nearest =
            Collections.min(
                List.of(known),
                Comparator.comparing(
                    each ->
                        LevenshteinDistance.getDefaultInstance()
                            .apply(each, written.toLowerCase(Locale.ROOT))));
        throw name.error(
            "unknown key %s. Did you mean '%s'? The keys here are: %s"
                .formatted(name.quoted(), nearest, String.join(", ", known)));
      }
    }
    return section;
  }

  /** A mistyped line can turn a password into a key, so only what looks like a key is repeated. */
  private String quoted() {
    return text().matches("[\\p{L}\\p{N}_. -]{1,40}") ? "'" + text() + "'" : "on this line";
  }

  private Setting child(String name, Node child) {
    return new Setting(file, environment, name, child);
  }

  LockstepException error(String problem) {
    return new LockstepException(
        place(file, node.getStartMark()) + (key.isEmpty() ? "" : key + ": ") + problem);
  }

  static String place(Path file, Optional<Mark> mark) {
    return file + mark.map(at -> ", line " + (at.getLine() + 1)).orElse("") + ": ";
  }
}
