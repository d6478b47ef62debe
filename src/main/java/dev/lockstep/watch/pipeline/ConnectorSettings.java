package dev.lockstep.watch.pipeline;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Those of a connector's settings that Lockstep needs. None of them is a secret. */
record ConnectorSettings(String name, Map<String, String> values) {
  /** Stands in for the sink's {@code connection.url}, which may hold a password. */
  static final String DATABASE = "connection.database";

  private static final Pattern KEPT =
      Pattern.compile(
          """
          (?x) connector\\.class | database\\.dbname | slot\\.name | topic\\.(prefix|delimiter|naming\\.strategy) | topics(\\.regex)?
          | (table|schema|database|column)\\.(in|ex)clude\\.list | field\\.(in|ex)clude\\.list | consumer\\.override\\.group\\.id
          | (collection|table)\\.(name\\.format|naming\\.strategy) | skipped\\.operations | snapshot\\.mode | errors\\.tolerance
          | (decimal|bigint\\.unsigned|event\\.(processing|deserialization)\\.failure)\\.handling\\.mode | time\\.precision\\.mode
          | (delete|truncate)\\.enabled | (insert|primary\\.key)\\.mode | post\\.processors | tombstones\\.on\\.delete
          | value\\.converter(\\.replace\\.null\\.with\\.default)? | transforms
          | transforms\\.[^.]+\\.(type|regex|replacement|predicate|drop\\.tombstones|delete\\.(tombstone\\.)?handling\\.mode|replace\\.null\\.with\\.default)
          """);

  private static final Pattern JDBC_DATABASE =
      Pattern.compile("jdbc:(?:postgresql|mysql|mariadb)://[^/?@]*/([\\w$-]+)(?:\\?.*)?");

  /** A value that a config provider fills in is not known here. */
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{\\w+:");

  static ConnectorSettings keepingNoSecret(String name, Map<String, String> all) {
    Map<String, String> kept = new HashMap<>(all);
    kept.entrySet()
        .removeIf(
            setting ->
                !KEPT.matcher(setting.getKey()).matches()
                    || setting.getValue().isBlank()
                    || PLACEHOLDER.matcher(setting.getValue()).find());
    kept.replaceAll((key, value) -> value.strip());
    Matcher url = JDBC_DATABASE.matcher(all.getOrDefault("connection.url", ""));
    if (url.matches()) {
      kept.put(DATABASE, url.group(1));
    }
    return new ConnectorSettings(name, kept);
  }

  Optional<String> get(String key) {
    return Optional.ofNullable(values.get(key));
  }

  /** Whether a setting, or else its default, has one of these values. */
  boolean is(String key, String byDefault, String... wanted) {
    return Stream.of(wanted).anyMatch(values.getOrDefault(key, byDefault)::equalsIgnoreCase);
  }

  List<String> list(String key) {
    return get(key).stream()
        .flatMap(value -> Stream.of(value.split("(?<!\\\\),")))
        .map(String::strip)
        .toList();
  }

  /**
   * The beginnings of the keys of those transforms whose class's name holds this word, in their
   * order.
   */
  List<String> transforms(String word) {
    return list("transforms").stream()
        .map(alias -> "transforms." + alias + ".")
        .filter(prefix -> values.getOrDefault(prefix + "type", "").contains(word))
        .toList();
  }

  boolean isDebeziumsJdbcSink() {
    return values.getOrDefault("connector.class", "").startsWith("io.debezium.connector.jdbc.");
  }

  /**
   * Whether a name gets past a pair of Debezium's lists of patterns, such as those of {@code
   * table}.
   */
  boolean admits(String lists, String name) {
    Predicate<String> matches =
        pattern -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE).matcher(name).matches();
    List<String> included = list(lists + ".include.list");
    return included.isEmpty()
        ? list(lists + ".exclude.list").stream().noneMatch(matches)
        : included.stream().anyMatch(matches);
  }

  /**
   * The topic's name once the transforms have run, or empty if one of them routes in a way that
   * cannot be followed.
   */
  Optional<String> routed(String topic) {
    String routed = topic;
    for (String prefix : transforms("Router")) {
      if (!values.getOrDefault(prefix + "type", "").endsWith(".RegexRouter")
          || get(prefix + "predicate").isPresent()) {
        return Optional.empty();
      }
      Matcher matcher = Pattern.compile(values.getOrDefault(prefix + "regex", "")).matcher(routed);
      routed =
          matcher.matches()
              ? matcher.replaceFirst(values.getOrDefault(prefix + "replacement", ""))
              : routed;
    }
    return Optional.of(routed);
  }
}
