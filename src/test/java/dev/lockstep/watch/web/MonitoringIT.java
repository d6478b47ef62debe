package dev.lockstep.watch.web;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.OverdueKeys;
import dev.lockstep.model.result.TableGauges;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.model.result.Verdict;
import dev.lockstep.model.result.WatchStatus;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("operations")
class MonitoringIT {
  private static final Path PROMTOOL = Servers.installed("prometheus").resolve("usr/bin/promtool");
  private static final Path ALERTS = Path.of("monitoring/alerts.yaml");
  private static final Path DASHBOARD = Path.of("monitoring/dashboard.json");

  @TempDir Path folder;

  private static String everyMetric() throws IOException {
    TableStatus table =
        new TableStatus(
            "a\"b\\\n",
            Verdict.DRIFTED,
            null,
            1,
            2,
            3,
            Instant.EPOCH,
            Evidence.BARRIER,
            0,
            4,
            5,
            6,
            7,
            new TableGauges(
                8,
                9,
                10,
                new TableGauges.SweepEstimate(0.5, 11L),
                12L,
                new OverdueKeys(13, List.of())));
    return PrometheusMetrics.of(
            new WatchOverview(
                "shop",
                true,
                new WatchStatus(List.of(table), null),
                Map.of(),
                Map.of(Side.SOURCE, 13L)))
        .body();
  }

  @Test
  void theAlertsFireWhenTheyShouldAndEachIsInTheRunbook() throws IOException {
    Launch.program(
            folder,
            Map.of(),
            PROMTOOL,
            "test",
            "rules",
            Path.of("src/test/resources/alerts-test.yaml").toAbsolutePath())
        .exits(0);
    assertThat(Pattern.compile("alert: (\\w+)").matcher(Files.readString(ALERTS)).results())
        .hasSize(6)
        .allSatisfy(
            alert ->
                assertThat(Path.of("docs/runbook.md")).content().contains("## " + alert.group(1)));
  }

  @Test
  void theMetricsAreValidAndHoldAllThatTheAlertsAndTheDashboardUse() throws IOException {
    String metrics = everyMetric();
    Files.writeString(folder.resolve("metrics"), metrics);
    Launch.program(folder, Map.of(), "sh", "-c", "\"$0\" check metrics < metrics", PROMTOOL)
        .exits(0);
    assertThat(
            Pattern.compile("lockstep_\\w+")
                .matcher(Files.readString(ALERTS) + Files.readString(DASHBOARD))
                .results())
        .isNotEmpty()
        .allSatisfy(name -> assertThat(metrics).contains("\n" + name.group() + "{"));
  }

  @Test
  void theDashboardsQueriesParse() throws IOException {
    List<JsonNode> queries = Launch.json(Files.readString(DASHBOARD)).findValues("expr");
    assertThat(queries).hasSizeGreaterThan(10);
    Path rules =
        Files.writeString(
            folder.resolve("rules.yaml"),
            IntStream.range(0, queries.size())
                .mapToObj(i -> "{record: panel" + i + ", expr: " + queries.get(i) + "}")
                .collect(joining(", ", "groups: [{name: dashboard, rules: [", "]}]")));
    Launch.program(folder, Map.of(), PROMTOOL, "check", "rules", rules).exits(0);
  }
}
