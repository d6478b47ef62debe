package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.config.Config;
import dev.lockstep.job.Watch;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "watch",
    description =
        "Sweep both databases, follow their changes and report drift, until stopped. It resumes"
            + " from state-dir by itself.")
final class WatchCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();
  @Mixin FormatOption format = new FormatOption();
  @Mixin FlinkOption flink = new FlinkOption();
  @ParentCommand @Nullable Main main;

  @Override
  public Integer call() {
    Config config = argument.read();
    try (Watch watch =
        Watch.start(
            config,
            flink.folder,
            format.chosen,
            Console::note,
            state -> Logs.to(state.log(), requireNonNull(main).debug))) {
      Runtime.getRuntime().addShutdownHook(new Thread(watch::close, "lockstep-stop"));
      watch.await(Console::note);
    }
    return Exit.NO_VERDICT;
  }
}
