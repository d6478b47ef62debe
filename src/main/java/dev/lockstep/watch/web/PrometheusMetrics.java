package dev.lockstep.watch.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.report.EnumSpelling;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An {@link WatchOverview} for Prometheus. Alerts and dashboards use the names, so they only grow.
 */
final class PrometheusMetrics {
  private final WatchOverview watch;
  private final MetricSnapshots.Builder all = MetricSnapshots.builder();

  private PrometheusMetrics(WatchOverview watch) {
    this.watch = watch;
  }

  static HttpReply of(WatchOverview watch) throws IOException {
    PrometheusMetrics metrics = new PrometheusMetrics(watch);
    metrics.ofWatch();
    metrics.ofTables();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(out, metrics.all.build());
    return new HttpReply(200, PrometheusTextFormatWriter.CONTENT_TYPE, out.toString(UTF_8));
  }

  private void ofWatch() {
    gauge(
        "running",
        "1 while the job is there and reporting.",
        point -> point.accept(Labels.EMPTY, watch.running() ? 1 : 0));
    gauge(
        "verdict",
        "1 for the verdict of the whole watch, and 0 for the others.",
        point -> verdicts(watch.status().verdict(), Labels.EMPTY, point));
    gauge(
        "wal_held_bytes",
        "WAL that a side keeps for the watch's slot.",
        point ->
            watch
                .heldBytes()
                .forEach((side, bytes) -> point.accept(Labels.of("side", side.toString()), bytes)));
  }

  private void ofTables() {
    List<TableStatus> tables = watch.status().tables();
    gauge(
        "table_verdict",
        "1 for a table's verdict, and 0 for the others.",
        point -> tables.forEach(table -> verdicts(table.verdict(), labels(table), point)));
    gauge(
        "stream_lag_seconds",
        "How long the job takes to read up to a position of a side.",
        point ->
            tables.forEach(
                table ->
                    Stream.of(Side.values())
                        .forEach(
                            side ->
                                point.accept(
                                    labels(table).add("side", side.toString()),
                                    table.gauges().streamLag(side)))));
    each("open_findings", "Open findings, the acknowledged ones included.", TableStatus::open);
    each("acknowledged_findings", "Open findings that are acknowledged.", watch::acknowledged);
    each("unlisted_rows", "Rows that differ beyond max-open.", TableStatus::unlisted);
    each("keys_in_doubt", "Keys that are yet to be settled.", TableStatus::inDoubt);
    each(
        "oldest_doubt_seconds",
        "The age of the oldest of them.",
        table -> table.gauges().oldestDoubtSeconds());
    each(
        "replication_lag_seconds",
        "How long the barrier, or the oldest change on its way, has been awaited. Absent where only"
            + " a timer tells.",
        table ->
            table.evidence() == null || table.evidence() == Evidence.TIMEOUT
                ? null
                : table.lagSeconds());
    each(
        "overdue_keys",
        "Keys whose changes have been on their way for longer than max-lag.",
        table -> table.gauges().overdue().count());
    each(
        "as_of_timestamp_seconds",
        "The time that the verdict covers.",
        table -> table.asOf() == null ? null : table.asOf().getEpochSecond());
    each(
        "sweeping", "1 while a sweep is running.", table -> table.gauges().sweep() == null ? 0 : 1);
    each(
        "swept_rows",
        "Rows covered by the running sweep, or by the last one.",
        TableStatus::sweptRows);
    each(
        "sweep_progress_ratio",
        "The estimated share that the running sweep has covered.",
        table -> table.gauges().sweep() == null ? null : table.gauges().sweep().progress());
    each(
        "load_backlog_rows",
        "New rows that are not in BigQuery yet.",
        table -> table.gauges().loadBacklog());
  }

  private static Labels labels(TableStatus table) {
    return Labels.of("table", table.table());
  }

  private static void verdicts(Verdict given, Labels labels, BiConsumer<Labels, Number> point) {
    Stream.of(Verdict.values())
        .forEach(
            verdict ->
                point.accept(
                    labels.add("verdict", EnumSpelling.of(verdict)), verdict == given ? 1 : 0));
  }

  /** A table whose figure is null has no point. */
  private void each(String name, String help, Function<TableStatus, @Nullable Number> figure) {
    gauge(
        name,
        help,
        point ->
            watch
                .status()
                .tables()
                .forEach(
                    table ->
                        Optional.ofNullable(figure.apply(table))
                            .ifPresent(value -> point.accept(labels(table), value))));
  }

  private void gauge(String name, String help, Consumer<BiConsumer<Labels, Number>> points) {
    GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name("lockstep_" + name).help(help);
    points.accept(
        (labels, value) ->
            gauge.dataPoint(
                GaugeSnapshot.GaugeDataPointSnapshot.builder()
                    .labels(labels.add("watch", watch.name()))
                    .value(value.doubleValue())
                    .build()));
    all.metricSnapshot(gauge.build());
  }
}
