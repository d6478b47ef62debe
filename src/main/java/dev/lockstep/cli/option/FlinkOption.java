package dev.lockstep.cli.option;

import dev.lockstep.addon.Installation;
import dev.lockstep.cli.FlinkMain;
import dev.lockstep.job.runtime.FlinkCluster;
import dev.lockstep.job.runtime.RestCluster;
import dev.lockstep.model.LockstepException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a Flink job runs. */
public final class FlinkOption {
  @Option(
      names = "--flink-conf",
      paramLabel = "DIR",
      description =
          "The folder of Flink's config.yaml (default: Lockstep's own flink-conf, or the cluster's"
              + " settings).")
  @Nullable Path given;

  @Option(
      names = "--cluster",
      paramLabel = "HOST:PORT",
      description = "The REST address of a Flink cluster to run on.")
  @Nullable String address;

  public static Path ownFolder() {
    return Installation.home().resolve("flink-conf");
  }

  public Path folder() {
    return given == null ? ownFolder() : given;
  }

  /** It loads none of Flink, which takes a while. */
  public boolean isCluster() {
    return address != null || FlinkMain.hasLaunched();
  }

  public FlinkCluster cluster() {
    if (FlinkMain.hasLaunched() && address != null) {
      throw new LockstepException("flink run has chosen the cluster already. Leave out --cluster");
    }
    return FlinkMain.hasLaunched() ? new FlinkCluster.Launcher() : atAddress();
  }

  public RestCluster atAddress() {
    if (address == null) {
      throw new LockstepException(
          "name the cluster, as in --cluster flink:8081. A watch on this machine stops with"
              + " Ctrl-C");
    }
    Path jobJar =
        Path.of(System.getProperty("lockstep.jobJar", "lockstep-job.jar")).toAbsolutePath();
    if (!Files.exists(jobJar)) {
      throw new LockstepException(
          "--cluster needs "
              + jobJar
              + ", which the small archive leaves out. Install the full archive");
    }
    return new RestCluster(address, given, jobJar);
  }
}
