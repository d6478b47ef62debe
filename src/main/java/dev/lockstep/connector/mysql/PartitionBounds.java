package dev.lockstep.connector.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.spi.replication.ChangeCapture;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads the bounds of a table's partitions as the server prints them. */
final class PartitionBounds {
  /** A value that needs no escaping in any dialect. */
  private static final String VALUE = "(?:'[\\w .:+-]*+'|-?\\d{1,20}+)";

  private static final Pattern KEY =
      Pattern.compile(
          "(?i)(?:RANGE|LIST) ?(?:COLUMNS ?)?\\((?:(year|to_days)\\()?`?(\\w+)`?\\)+(?:"
              + " SUBPARTITION .*)?");
  private static final Pattern RANGE =
      Pattern.compile("VALUES LESS THAN \\(?(?:MAXVALUE|(%s))\\)?".formatted(VALUE));
  private static final Pattern LIST =
      Pattern.compile("VALUES IN \\((%s(?:,%1$s)*+)\\)".formatted(VALUE));
  private static final long DAYS_TO_1970 = 719_528;

  private PartitionBounds() {}

  /**
   * Empty unless each is a range or a list of one column, and has an id.
   *
   * @param objects the table's partition key, and then its partitions in their order
   */
  static Optional<List<ChangeCapture.Partition>> parse(
      List<SchemaObject> objects, UnaryOperator<String> idByName) {
    Matcher key = KEY.matcher(objects.isEmpty() ? "" : objects.get(0).definition());
    if (!key.matches()) {
      return Optional.empty();
    }
    String function = requireNonNullElse(key.group(1), "").toLowerCase(Locale.ROOT);
    List<ChangeCapture.Partition> partitions = new ArrayList<>();
    String from = null;
    for (SchemaObject partition : objects.subList(1, objects.size())) {
      String id = idByName.apply(partition.name());
      Matcher range = RANGE.matcher(partition.definition());
      Matcher list = LIST.matcher(partition.definition());
      if (!id.isEmpty() && range.matches() && isWithinTheCalendar(function, range.group(1))) {
        String before = range.group(1) == null ? null : ofColumn(function, range.group(1));
        partitions.add(new ChangeCapture.Partition(id, key.group(2), List.of(), from, before));
        from = before;
      } else if (!id.isEmpty() && list.matches() && function.isEmpty()) {
        partitions.add(
            new ChangeCapture.Partition(
                id,
                key.group(2),
                Stream.of(list.group(1).split(",")).map(value -> ofColumn("", value)).toList(),
                null,
                null));
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(partitions);
  }

  private static boolean isWithinTheCalendar(String function, @Nullable String value) {
    return function.isEmpty()
        || value == null
        || value.matches(function.equals("year") ? "\\d{4}" : "\\d{6}");
  }

  /** The column's least value for which the function gives this one. */
  private static String ofColumn(String function, String value) {
    return switch (function) {
      case "year" -> value + "-01-01";
      case "to_days" -> LocalDate.ofEpochDay(Long.parseLong(value) - DAYS_TO_1970).toString();
      default -> StringUtils.strip(value, "'");
    };
  }
}
