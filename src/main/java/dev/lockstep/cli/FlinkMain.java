package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.job.runtime.FlinkCluster;
import dev.lockstep.model.LockstepException;
import java.io.PrintStream;

/** The command line as the job jar has it, for {@code flink run} and for application clusters. */
public final class FlinkMain {
  private static boolean launched;

  private FlinkMain() {}

  public static boolean hasLaunched() {
    return launched;
  }

  public static void main(String[] arguments) {
    launched = true;
    System.setOut(new PrintStream(System.out, true, UTF_8));
    int exit = Main.run(arguments);
    if (exit == ExitStatus.SAME) {
      return;
    }
    if (new FlinkCluster.Launcher().hostsThisProgram()) {
      throw new LockstepException(
          "lockstep ended with status " + exit + ". The JobManager's output says why");
    }
    // Flink would exit with 1 for any failure, which means that a difference was found.
    System.exit(exit);
  }
}
