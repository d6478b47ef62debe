package dev.lockstep.cli.command;

import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.option.ConfigArgument;
import dev.lockstep.cli.option.WebServerOptions;
import dev.lockstep.watch.web.WebServer;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "serve",
    description =
        "Serve a watch's page, its JSON and /metrics, until stopped. It works whether or not the"
            + " watch is running.")
public final class ServeCommand implements Callable<Integer> {
  @Mixin ConfigArgument argument = new ConfigArgument();
  @Mixin WebServerOptions web = new WebServerOptions();

  @Override
  public Integer call() throws InterruptedException {
    try (WebServer unused = web.serve(argument.read())) {
      Thread.currentThread().join();
    }
    return ExitStatus.NO_VERDICT;
  }
}
