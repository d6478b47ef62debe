package dev.lockstep.cli.command;

import dev.lockstep.cli.option.TableArguments;
import dev.lockstep.model.LockstepException;
import picocli.CommandLine.Command;

@Command(
    name = "breakdown",
    description = "A summary that also counts the differences by the values of --dimension.",
    sortOptions = false,
    customSynopsis = {ComparingCommand.TABLES, ComparingCommand.FILE, ComparingCommand.CONFIG})
public final class BreakdownCommand extends SummaryCommand {
  /** Here {@code --limit} counts values, and every row is compared. */
  @Override
  TableArguments.Request request() {
    TableArguments.Request request = super.request();
    if (dimension == null || method.limit < 1) {
      throw new LockstepException(
          "breakdown needs --dimension COLUMN, and a --limit of at least 1");
    }
    if (method.limit != Long.MAX_VALUE) {
      buckets = method.limit;
      method.limit = Long.MAX_VALUE;
    }
    return request;
  }
}
