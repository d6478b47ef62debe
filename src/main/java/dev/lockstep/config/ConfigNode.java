package dev.lockstep.config;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.spec.UserSql;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/** One place in a config file. Its errors give the file, the line and the key. */
record ConfigNode(Path file, EnvironmentSubstitution variables, String key, Node node) {
  /** The keys of a map. One that is written with no value counts as absent. */
  record Section(ConfigNode whole, Map<String, ConfigNode> entries) {
    Optional<ConfigNode> get(String name) {
      ConfigNode entry = entries.get(name);
      if (entry != null && entry.isBlank() && entry.isMarkup()) {
        throw entry.error("YAML does not take a word that begins with & or ! for text. Quote it");
      }
      return Optional.ofNullable(entry).filter(given -> !given.isBlank());
    }

    ConfigNode require(String name) {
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

  boolean isList() {
    return node instanceof SequenceNode;
  }

  private boolean isBlank() {
    return node.getTag().equals(Tag.NULL)
        || (node instanceof ScalarNode scalar && scalar.getValue().isBlank());
  }

  /** Whether it has an anchor or a tag of the user's own. */
  private boolean isMarkup() {
    return node.getAnchor().isPresent() || !node.getTag().getValue().startsWith(Tag.PREFIX);
  }

  /** The value, with each {@code ${NAME}} taken from the environment. */
  String text() {
    return parsed(written(), variables::inText);
  }

  /** The same, for SQL that a server may yet refuse. */
  UserSql sql() {
    return new UserSql(text(), place(file, node.getStartMark()) + key + ": ");
  }

  /** The same for a URL. A variable in its login is text, and is escaped as such. */
  String url() {
    return parsed(written(), variables::inUrl);
  }

  private String written() {
    if (!(node instanceof ScalarNode scalar)) {
      throw error("expected a single value, not a list or a map");
    }
    return scalar.getValue();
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
  List<ConfigNode> items() {
    return node instanceof SequenceNode list
        ? list.getValue().stream().map(item -> child(key, item)).toList()
        : List.of(this);
  }

  /** A map whose keys are the user's own. */
  Map<String, ConfigNode> entries() {
    return entries(false);
  }

  /** A map with any keys. Of a key that is given twice, the last counts. */
  Section anyEntries() {
    return new Section(this, entries(true));
  }

  private Map<String, ConfigNode> entries(boolean lastWins) {
    if (!(node instanceof MappingNode map)) {
      throw error("expected keys with values, as in 'key: value'");
    }
    Map<String, ConfigNode> entries = new LinkedHashMap<>();
    for (NodeTuple entry : map.getValue()) {
      ConfigNode name = child(key, entry.getKeyNode());
      if (entries.put(name.text(), child(name.text(), entry.getValueNode())) != null && !lastWins) {
        throw name.error(UnknownKeyMessage.quoted(name.text()) + " is given twice. Keep one");
      }
    }
    return entries;
  }

  /** A map that may hold only these keys. */
  Section section(String... known) {
    Section section = new Section(this, entries());
    for (NodeTuple entry : ((MappingNode) node).getValue()) {
      ConfigNode name = child(key, entry.getKeyNode());
      String written = name.text();
      if (!List.of(known).contains(written)) {
        // Inside braces, what follows a comma in a password becomes a key with no value.
        boolean stray =
            ((MappingNode) node).getFlowStyle() == FlowStyle.FLOW
                && child(written, entry.getValueNode()).isBlank();
        throw name.error(
            stray
                ? "a key has no value. Inside braces, quote a value that holds a comma"
                : UnknownKeyMessage.unknown(written, List.of(known)));
      }
    }
    return section;
  }

  private ConfigNode child(String name, Node child) {
    return new ConfigNode(file, variables, name, child);
  }

  LockstepException error(String problem) {
    return new LockstepException(
        place(file, node.getStartMark()) + (key.isEmpty() ? "" : key + ": ") + problem);
  }

  static String place(Path file, Optional<Mark> mark) {
    return file + mark.map(at -> ", line " + (at.getLine() + 1)).orElse("") + ": ";
  }
}
