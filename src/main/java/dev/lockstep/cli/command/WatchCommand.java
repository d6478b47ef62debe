package dev.lockstep.cli.command;

import static java.util.Objects.requireNonNull;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.LogFile;
import dev.lockstep.cli.Main;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.option.FlinkOption;
import dev.lockstep.cli.option.FormatOption;
import dev.lockstep.cli.option.WebServerOptions;
import dev.lockstep.cli.output.Console;
import dev.lockstep.config.Config;
import dev.lockstep.job.runtime.ClusterWatch;
import dev.lockstep.job.runtime.EmbeddedWatch;
import dev.lockstep.job.runtime.StartOptions;
import dev.lockstep.model.LockstepException;
import dev.lockstep.watch.web.WebServer;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "watch",
    description =
        "Sweep both databases, follow their changes and report drift, until stopped. It resumes"
            + " from state-dir by itself.")
public final class WatchCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();
  @Mixin FormatOption format = new FormatOption();
  @Mixin FlinkOption flink = new FlinkOption();
  @Mixin WebServerOptions web = new WebServerOptions();

  @Option(
      names = "--from-savepoint",
      paramLabel = "PATH",
      description = "Restore from this savepoint, or from this retained checkpoint.")
  @Nullable String savepoint;

  @Option(
      names = {"-p", "--parallelism"},
      paramLabel = "N",
      description = "Sweep readers and converge tasks (default: from Flink's settings).")
  @Nullable Integer parallelism;

  @ParentCommand @Nullable Main main;

  @Override
  public Integer call() {
    if (parallelism != null && (parallelism < 1 || parallelism > 128)) {
      throw new LockstepException("--parallelism must be from 1 to 128");
    }
    Config config = argument.read();
    return flink.isCluster() ? submit(config) : runHere(config);
  }

  private int submit(Config config) {
    if (web.port != null) {
      throw new LockstepException(
          "on a cluster, watch returns once the job runs. Use lockstep serve for the page");
    }
    String job =
        new ClusterWatch(config, Console::note)
            .start(flink.cluster(), new StartOptions(savepoint, parallelism));
    Console.note("the watch is on the cluster, as job " + job + ". Ask it with lockstep status");
    return ExitStatus.SAME;
  }

  private int runHere(Config config) {
    StartOptions start =
        new StartOptions(
            savepoint == null || savepoint.contains(":/")
                ? savepoint
                : "file://" + Path.of(savepoint).toAbsolutePath(),
            parallelism);
    try (WebServer unused = web.port == null ? null : web.serve(config);
        EmbeddedWatch watch =
            EmbeddedWatch.start(
                config,
                flink.folder(),
                start,
                format.chosen,
                Console::note,
                state -> LogFile.to(state.log(), requireNonNull(main).debug))) {
      Runtime.getRuntime().addShutdownHook(new Thread(watch::close, "lockstep-stop"));
      watch.await(Console::note);
    }
    return ExitStatus.NO_VERDICT;
  }
}
