package dev.lockstep.job.operator;

import static java.util.Objects.requireNonNullElseGet;

import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.RunDigester;
import dev.lockstep.watch.converge.TableInput;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Runs a {@link RunDigester}. Every task hears of every table, and gets its share of the runs. */
public final class DigestFunction implements FlatMapFunction<TableInput, TableInput> {
  private static final long serialVersionUID = 1L;
  private transient @Nullable RunDigester digester;

  @Override
  public void flatMap(TableInput addressed, Collector<TableInput> out) {
    digester = requireNonNullElseGet(digester, RunDigester::new);
    if (addressed.input() instanceof ConvergerInput.Described described) {
      digester.describe(addressed.table(), described);
    } else if (addressed.input() instanceof ConvergerInput.ChangeRun run) {
      out.collect(new TableInput(addressed.table(), digester.digest(addressed.table(), run)));
    }
  }
}
