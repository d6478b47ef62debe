package dev.lockstep.cli.option;

import dev.lockstep.model.ByteSizes;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that may query BigQuery. */
public final class BillingOption {
  @Option(
      names = "--max-bytes-billed",
      paramLabel = "SIZE",
      description =
          "The most that BigQuery may bill for all of the command's queries, as in 10GiB.")
  @Nullable String most;

  public long most() {
    return most == null ? Long.MAX_VALUE : ByteSizes.parse(most);
  }
}
