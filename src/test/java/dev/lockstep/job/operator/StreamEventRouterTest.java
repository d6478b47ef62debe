package dev.lockstep.job.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.job.source.EventBatch;
import dev.lockstep.job.state.Encoding;
import dev.lockstep.model.Position;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.StreamEvent;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.TableInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.junit.jupiter.api.Test;

class StreamEventRouterTest {
  private static final List<TableName> TABLES =
      List.of(new TableName("s", "busy"), new TableName("s", "quiet"));

  @Test
  void eachTableHearsItsEventsInOrderThoughRunsComeEarlyOrLate() throws IOException {
    Random random = new Random(1);
    List<TablePair> pairs =
        TABLES.stream().map(table -> new TablePair(table, table, Scope.WHOLE, false)).toList();
    StreamEventRouter router = new StreamEventRouter(Side.SOURCE, 0, pairs, Set.of());
    List<StreamEvent> sent = new ArrayList<>();
    List<TableInput> routed = new ArrayList<>();
    for (int batch = 0; batch < 200; batch++) {
      List<StreamEvent> events =
          IntStream.range(0, random.nextInt(120)).mapToObj(each -> event(random)).toList();
      sent.addAll(events);
      router.flatMap(new EventBatch(events), new ListCollector<>(routed));
    }
    List<TableInput> runs =
        routed.stream().filter(each -> each.input() instanceof ConvergerInput.ChangeRun).toList();
    assertThat(runs).hasSizeGreaterThan(100);
    routed.removeIf(each -> each.input() instanceof ConvergerInput.ChangeRun);
    runs.forEach(run -> routed.add(random.nextInt(routed.size()), run));

    for (TablePair pair : pairs) {
      RunSequencer sequencer = new RunSequencer();
      List<StreamEvent> heard = new ArrayList<>();
      for (TableInput addressed :
          routed.stream().filter(each -> each.table().equals(pair.id())).toList()) {
        var form = Encoding.ADDRESSED.versioned();
        sequencer.accept(
            form.deserialize(form.getVersion(), form.serialize(addressed)).input(),
            input ->
                heard.addAll(
                    input instanceof ConvergerInput.ChangeRun run
                        ? run.changes()
                        : List.of(((ConvergerInput.Streamed) input).event())));
      }
      assertThat(sequencer.isEmpty()).isTrue();
      assertThat(heard)
          .isEqualTo(
              sent.stream()
                  .filter(
                      event ->
                          !(event instanceof StreamEvent.OfTable of)
                              || of.table().equals(pair.source()))
                  .toList());
    }
  }

  private static StreamEvent event(Random random) {
    TableName table = TABLES.get(random.nextInt(10) / 9);
    return switch (random.nextInt(100)) {
      case 0 -> new StreamEvent.Reached(new Position(random.nextInt(1000)));
      case 1 -> new StreamEvent.Truncated(table);
      case 2 -> new StreamEvent.ColumnLayout(table, List.of("id", "v" + random.nextInt()));
      default ->
          new StreamEvent.Change(
              table, false, null, Row.of("" + random.nextInt(), null), Set.of(1), Set.of());
    };
  }
}
