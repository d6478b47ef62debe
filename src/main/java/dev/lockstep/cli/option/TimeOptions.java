package dev.lockstep.cli.option;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.AgeLimits;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.spi.Stores;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose rows by their age, and tables as they were. */
public final class TimeOptions {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(?i)(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::[\\d.]+)?))?"
              + " ?(Z|UTC|[+-][\\d:]+|\\w+/[\\w/-]+)?");

  @Option(
      names = "--min-age",
      paramLabel = "AGE",
      description = "Compare only rows older than this by -t, as in 5min.")
  public @Nullable Duration minAge;

  @Option(
      names = "--max-age",
      paramLabel = "AGE",
      description = "Compare only rows younger than this by -t.")
  public @Nullable Duration maxAge;

  @Option(
      names = "--snapshot-a",
      paramLabel = "TIME",
      description = "Read the source, in BigQuery, as it was at this time.")
  @Nullable String sourceSnapshot;

  @Option(names = "--snapshot-b", paramLabel = "TIME", description = "The same for the target.")
  public @Nullable String targetSnapshot;

  @Option(
      names = "--scratch-dataset",
      paramLabel = "DATASET",
      description =
          "Where to restore a table that has since been deleted (default: BQ_SCRATCH_DATASET).")
  @Nullable String scratch = StringUtils.trimToNull(System.getenv("BQ_SCRATCH_DATASET"));

  /** Ages count from the source's clock, which is asked only if there are any. */
  public List<TableSpec> aged(
      TableArguments.Request request, Supplier<Instant> now, @Nullable String updateColumn) {
    if (minAge == null && maxAge == null) {
      return request.tables();
    }
    if (updateColumn == null
        || (minAge != null && maxAge != null && minAge.compareTo(maxAge) >= 0)) {
      throw new LockstepException(
          "--min-age and --max-age need -t COLUMN, and the first must be the shorter");
    }
    Filter.Window window = AgeLimits.of(updateColumn, minAge, maxAge).at(now.get());
    return request.tables().stream()
        .map(table -> table.with(table.scope().within(window)))
        .toList();
  }

  /** Has each side that is given a snapshot be read as of it. */
  public void rewind(TableArguments.Request request, Stores stores) {
    for (Side side : Side.values()) {
      String written = side == Side.SOURCE ? sourceSnapshot : targetSnapshot;
      if (written != null) {
        request.requireOneTable("a snapshot");
        TableSpec table = request.tables().get(0);
        stores
            .withHistory(side)
            .rewind(
                side == Side.SOURCE ? table.source() : requireNonNull(table.target()),
                moment(written),
                scratch);
      }
    }
  }

  /** One query may not read a table at two moments. */
  public boolean hasSnapshot() {
    return sourceSnapshot != null || targetSnapshot != null;
  }

  /** Equal for two commands only if these options pick the same rows. */
  public String choices() {
    return Arrays.asList(minAge, maxAge, sourceSnapshot, targetSnapshot).toString();
  }

  /** A side's address, and the time as of which it is read. */
  public String describe(Side side, Endpoint endpoint) {
    String written = side == Side.SOURCE ? sourceSnapshot : targetSnapshot;
    return endpoint + (written == null ? "" : " as of " + moment(written));
  }

  /** As in BigQuery's SQL, a time without a zone is in UTC. */
  private static Instant moment(String written) {
    Matcher parts = MOMENT.matcher(written.strip());
    String remedy = "'" + written + "' is not a time. Write it as in 2026-01-31T12:00:00Z";
    if (!parts.matches()) {
      throw new LockstepException(remedy);
    }
    try {
      String zone = requireNonNullElse(parts.group(3), "Z");
      return LocalDateTime.parse(parts.group(1) + "T" + requireNonNullElse(parts.group(2), "00:00"))
          .atZone(ZoneId.of(zone.contains("/") ? zone : zone.toUpperCase(Locale.ROOT)))
          .toInstant();
    } catch (DateTimeException invalid) {
      throw new LockstepException(remedy, invalid);
    }
  }
}
