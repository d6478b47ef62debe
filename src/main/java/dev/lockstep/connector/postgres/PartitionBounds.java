package dev.lockstep.connector.postgres;

import dev.lockstep.spi.replication.ChangeCapture;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads a partition's bound as the server prints it. */
final class PartitionBounds {
  /** A value that needs no escaping in any dialect. */
  private static final String VALUE = "(?:'[\\w .:+-]*+'|\\d++(?:\\.\\d++)?)";

  private static final Pattern RANGE =
      Pattern.compile(
          "FOR VALUES FROM \\((?:MINVALUE|(%s))\\) TO \\((?:MAXVALUE|(%1$s))\\)".formatted(VALUE));
  private static final Pattern LIST =
      Pattern.compile("FOR VALUES IN \\((%s(?:, %1$s)*+)\\)".formatted(VALUE));

  private PartitionBounds() {}

  /** Empty for the default partition, for one by hash, and for values that are not plain. */
  static Optional<ChangeCapture.Partition> parse(String stamp, String column, String bound) {
    Matcher range = RANGE.matcher(bound);
    Matcher list = LIST.matcher(bound);
    if (range.matches()) {
      return Optional.of(
          new ChangeCapture.Partition(
              stamp,
              column,
              List.of(),
              StringUtils.strip(range.group(1), "'"),
              StringUtils.strip(range.group(2), "'")));
    }
    return list.matches()
        ? Optional.of(
            new ChangeCapture.Partition(
                stamp,
                column,
                Stream.of(list.group(1).split(", "))
                    .map(value -> StringUtils.strip(value, "'"))
                    .toList(),
                null,
                null))
        : Optional.empty();
  }
}
