package dev.lockstep.watch.notify;

import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.OutputRecord;
import dev.lockstep.model.result.Reason;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.report.EnumSpelling;
import dev.lockstep.report.TextRecords;
import dev.lockstep.watch.ledger.Ledger;
import dev.lockstep.watch.ledger.LedgerEntry;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Folds the tables' statuses into the watch's, and decides which changes users hear of.
 *
 * <p>It lives for one run of the job, on the report task's thread, and starts from the ledger's
 * counts.
 */
public final class StatusAggregator {
  private static final Logger LOG = LoggerFactory.getLogger(StatusAggregator.class);

  /** The ledger's memo that is not empty during a spell of lag. */
  public static final String LAGGING = "lagging";

  private static final long MIN_REFRESH_MILLIS = 1000;
  private static final long MAX_REFRESH_MILLIS = 5000;

  /**
   * Among more tables than this, one's change is announced with those of others, unless it changes
   * the verdict.
   */
  private static final int MANY_TABLES = 100;

  private static final long GATHERING_MILLIS_PER_TABLE = 2;

  private record LastReport(TableStatus status, long at) {}

  private final long maxLagSeconds;
  private final Consumer<Notification> out;
  private final Map<String, LastReport> tables = new LinkedHashMap<>();

  /** Tables with a finding that is newer than their status. */
  private final Set<String> outdated = new HashSet<>();

  private List<Object> lastGist = List.of();
  private List<Long> lastRequests = List.of();
  private long writtenAt;
  private long announcedAt;
  private @Nullable Verdict announcedVerdict;
  private boolean heardNews = true;
  private boolean lagging;
  private @Nullable Boolean storedLagging;
  private WatchStatus latest = new WatchStatus(List.of(), Reason.STARTING);

  /** {@code open} counts the ledger's findings, which stand until their tables have reported. */
  public StatusAggregator(
      List<String> names,
      Map<String, Long> open,
      Duration maxLag,
      Consumer<Notification> out,
      long now) {
    this.maxLagSeconds = maxLag.toSeconds();
    this.out = out;
    names.forEach(
        name ->
            tables.put(
                name,
                new LastReport(
                    TableStatus.unknown(name, Reason.STARTING, open.getOrDefault(name, 0L)), now)));
  }

  /** Those of these tables that are new have no verdict until they report. */
  public void expect(Set<String> names, long now) {
    heardNews = true;
    names.forEach(
        name ->
            tables.computeIfAbsent(
                name,
                unused -> new LastReport(TableStatus.unknown(name, Reason.STARTING, 0), now)));
  }

  public void accept(Notification notice, long now) {
    if (notice instanceof Notification.Reported reported) {
      tables.put(reported.status().table(), new LastReport(reported.status(), now));
      outdated.remove(reported.status().table());
      heardNews = true;
      return;
    }
    if (notice instanceof Notification.Announced announced
        && announced.event() instanceof Finding finding) {
      outdated.add(finding.table());
    }
    out.accept(notice);
  }

  /** Called several times a second. {@code obstacle} is what rules out any verdict. */
  public void publish(@Nullable Reason obstacle, long now) {
    boolean stale =
        Math.abs(now - writtenAt)
            >= Math.max(MIN_REFRESH_MILLIS, Math.min(MAX_REFRESH_MILLIS, tables.size()));
    if (!heardNews && !stale && Objects.equals(obstacle, latest.obstacle())) {
      return;
    }
    heardNews = false;
    // A table that is dropped may come back, so a request waits for its word too.
    long request =
        tables.values().stream().mapToLong(heard -> heard.status().request()).max().orElse(0);
    List<TableStatus> statuses =
        tables.values().stream()
            .filter(heard -> !heard.status().isDropped() || heard.status().request() < request)
            .map(
                heard ->
                    now - heard.at() > Ledger.STALE_AFTER.toMillis()
                        ? heard
                            .status()
                            .withdrawn(
                                Reason.Code.OVERLOADED.saying(
                                    "a database is slow to answer, or the job is overloaded"))
                        : heard.status())
            .toList();
    if (statuses.stream()
        .anyMatch(
            table -> table.verdict() == Verdict.IN_SYNC && outdated.contains(table.table()))) {
      return;
    }
    noteLag(
        statuses.stream()
            .filter(table -> table.evidence() != null)
            .mapToLong(TableStatus::lagSeconds)
            .max());

    WatchStatus status = new WatchStatus(statuses, obstacle);
    logChanges(status);
    latest = status;
    List<Object> gist =
        List.of(
            String.valueOf(obstacle),
            statuses.stream()
                .map(table -> Arrays.asList(table.verdict(), table.reason(), table.open()))
                .toList());
    // A request is answered by every table, or by one that has drifted.
    List<Long> requests =
        Stream.concat(
                statuses.stream().map(TableStatus::request).min(Long::compare).stream(),
                statuses.stream()
                    .filter(table -> table.verdict() == Verdict.DRIFTED)
                    .map(TableStatus::request))
            .toList();
    boolean gathering =
        statuses.size() > MANY_TABLES
            && status.verdict() == announcedVerdict
            && Math.abs(now - announcedAt) < GATHERING_MILLIS_PER_TABLE * statuses.size();
    if (!gist.equals(lastGist) && !gathering) {
      out.accept(new Notification.Announced(status));
      lastGist = gist;
      announcedAt = now;
      announcedVerdict = status.verdict();
    } else if (!requests.equals(lastRequests) || stale) {
      out.accept(new Notification.Recorded(status));
    } else {
      return;
    }
    lastRequests = requests;
    writtenAt = now;
  }

  private void logChanges(WatchStatus status) {
    Map<String, List<Object>> before =
        latest.tables().stream()
            .collect(toMap(TableStatus::table, StatusAggregator::verdictAndCause));
    for (TableStatus table : status.tables()) {
      if (!verdictAndCause(table).equals(before.get(table.table()))) {
        LOG.info(
            "{}",
            TextRecords.printable(
                table.table()
                    + " is "
                    + EnumSpelling.of(table.verdict())
                    + (table.reason() == null ? "" : ": " + table.reason())));
      }
    }
    if (!Objects.equals(status.obstacle(), latest.obstacle()) && status.obstacle() != null) {
      LOG.info("The watch has no verdict: {}", TextRecords.printable(status.obstacle().text()));
    }
  }

  private static List<Object> verdictAndCause(TableStatus table) {
    return table.reason() == null
        ? List.of(table.verdict())
        : List.of(table.verdict(), table.reason().code());
  }

  public WatchStatus latest() {
    return latest;
  }

  /** One event for each spell of lag. A spell ends when the lag is well under the limit again. */
  private void noteLag(OptionalLong worst) {
    if (worst.isEmpty()) {
      return;
    }
    if (!lagging && worst.getAsLong() > maxLagSeconds) {
      out.accept(new Notification.Announced(new OutputRecord.Lagging(worst.getAsLong())));
      lagging = true;
    } else if (worst.getAsLong() <= maxLagSeconds / 2) {
      lagging = false;
    }
    if (!Objects.equals(storedLagging, lagging)) {
      storedLagging = lagging;
      out.accept(new Notification.Stored(LedgerEntry.memo(LAGGING, lagging ? "yes" : "")));
    }
  }
}
