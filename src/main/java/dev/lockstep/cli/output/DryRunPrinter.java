package dev.lockstep.cli.output;

import dev.lockstep.model.Side;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.function.Supplier;

/** Prints each query in place of running it. */
public record DryRunPrinter(Side side) implements Store.Observer {
  @Override
  public void before(String query, Supplier<String> plan) {
    synchronized (DryRunPrinter.class) {
      SqlScriptPrinter.comment("on the " + side);
      SqlScriptPrinter.statements(List.of(query));
    }
  }

  @Override
  public boolean letsRun() {
    return false;
  }
}
