package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.config.Config;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.TableStatus;
import dev.lockstep.report.TextRecords;
import dev.lockstep.watch.WatchClient;
import dev.lockstep.watch.ledger.FindingQueries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "acknowledge",
    description =
        "Say why an open finding needs no alarm. It stays visible, and the verdict stays drifted.")
public final class AcknowledgeCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();

  @Parameters(index = "1", paramLabel = "TABLE", description = "The table, as status names it.")
  String table = "";

  @Parameters(
      index = "2..*",
      paramLabel = "COLUMN=VALUE",
      description =
          "The row's key, with a column's name alone for NULL. Leave it out for a finding about the"
              + " schema.")
  List<String> key = new ArrayList<>();

  @Option(names = "--reason", paramLabel = "TEXT", description = "Why it is known and accepted.")
  String reason = "";

  @Option(names = "--undo", description = "Take the acknowledgement back.")
  boolean undo;

  @Override
  public Integer call() {
    Config config = argument.read();
    try (WatchClient watch = new WatchClient(config)) {
      Finding finding = find(watch);
      FindingQueries book = watch.ledger().orElseThrow().findings();
      String id = book.idOf(finding, config.name());
      if (undo ? !book.withdraw(id) : !book.acknowledge(id, reason, System.currentTimeMillis())) {
        throw new LockstepException(
            undo ? "that finding is not acknowledged" : "that finding has just been resolved");
      }
      System.out.println(
          (undo ? "no longer acknowledged: " : "acknowledged: ") + TextRecords.write(finding));
      return ExitStatus.SAME;
    }
  }

  private Finding find(WatchClient watch) {
    Map<String, @Nullable String> wanted = new HashMap<>();
    key.stream()
        .map(part -> part.split("=", 2))
        .forEach(part -> wanted.put(part[0], part.length == 2 ? part[1] : null));
    List<TableStatus> tables =
        NameMatching.matching(
            table,
            watch.status().tables(),
            each ->
                table.contains(".")
                    ? each.table()
                    : StringUtils.substringAfterLast("." + each.table(), "."));
    if (tables.size() != 1) {
      throw new LockstepException(
          "the watch has %s table %s. Name it as status --findings does"
              .formatted(tables.isEmpty() ? "no" : "more than one", table));
    }
    return watch.openFindings(tables.get(0).table()).stream()
        .filter(finding -> finding.key().equals(wanted))
        .findFirst()
        .orElseThrow(
            () ->
                new LockstepException(
                    "%s has no open finding %s. See status --findings"
                        .formatted(
                            tables.get(0).table(),
                            key.isEmpty() ? "about its schema" : "for " + String.join(" ", key))));
  }
}
