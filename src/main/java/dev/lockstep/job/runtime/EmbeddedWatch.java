package dev.lockstep.job.runtime;

import dev.lockstep.config.Config;
import dev.lockstep.config.StateDirectory;
import dev.lockstep.job.WatchJob;
import dev.lockstep.model.LockstepException;
import dev.lockstep.report.RecordFormat;
import dev.lockstep.watch.WatchStartup;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * A watch that is running in this process.
 *
 * <p>The thread that starts it then waits in {@link #await}, which starts the job anew if its
 * checkpoint cannot be read. Any thread may close it, as the shutdown hook does.
 */
public final class EmbeddedWatch implements AutoCloseable {
  private final WatchStartup startup;
  private final StateDirectory state;
  private final Supplier<EmbeddedFlink> jobs;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile EmbeddedFlink flink;

  private EmbeddedWatch(
      WatchStartup startup,
      StateDirectory state,
      Supplier<EmbeddedFlink> jobs,
      EmbeddedFlink flink) {
    this.startup = startup;
    this.state = state;
    this.jobs = jobs;
    this.flink = flink;
  }

  /**
   * Runs the doctor's checks, creates what is missing, and starts the job. If that fails, it leaves
   * no slot behind that it made.
   *
   * @param terminal the format in which records go to standard output, or null for none
   * @param onClaimed called once the state folder is this watch's
   */
  public static EmbeddedWatch start(
      Config config,
      Path flinkConf,
      StartOptions start,
      @Nullable RecordFormat terminal,
      Consumer<String> notes,
      Consumer<StateDirectory> onClaimed) {
    Configuration settings = EmbeddedFlink.settings(flinkConf);
    settings.addAll(start.settings());
    StateDirectory state = config.state();
    if (start.savepoint() != null && state.latestCheckpoint().isPresent()) {
      throw new LockstepException(
          state.root()
              + " has checkpoints of its own. Leave out --from-savepoint to resume from those, or"
              + " delete "
              + state.checkpoints());
    }
    WatchStartup startup = new WatchStartup(config, WatchStartup.Host.THIS_PROCESS, notes);
    return startup.run(
        terminal,
        spec -> {
          onClaimed.accept(state);
          state
              .latestCheckpoint()
              .flatMap(checkpoint -> CheckpointCheck.flaw(checkpoint, state.checkpoints()))
              .ifPresent(flaw -> giveUpCheckpoints(state, flaw, notes));
          Supplier<EmbeddedFlink> jobs =
              () -> {
                state.clearScratch();
                return new EmbeddedFlink(settings, WatchJob.graph(spec, settings), state.scratch());
              };
          EmbeddedFlink flink = jobs.get();
          return () -> {
            notes.accept(
                (state.latestCheckpoint().isPresent() ? "resuming from " : "keeping state in ")
                    + state.root());
            flink.start();
            return new EmbeddedWatch(startup, state, jobs, flink);
          };
        });
  }

  private static void giveUpCheckpoints(StateDirectory state, String why, Consumer<String> notes) {
    notes.accept(
        "warning: the checkpoint cannot be used, as "
            + why
            + ". The ledger's findings stand, and every table is swept again");
    state.eraseCheckpoints();
  }

  /** Returns once the watch has been closed, and throws if its job failed for good. */
  public void await(Consumer<String> notes) {
    while (!closed.get()) {
      try {
        flink.await(
            cause ->
                notes.accept(
                    "warning: the job failed, and restarts from its last checkpoint: "
                        + cause
                        + ". If this goes on, see the log in the state folder"));
        return;
      } catch (EmbeddedFlink.UnrestorableException damaged) {
        if (state.latestCheckpoint().isEmpty()) {
          throw damaged;
        }
        flink.close();
        giveUpCheckpoints(state, damaged.getMessage(), notes);
        flink = jobs.get();
        flink.start();
      }
    }
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      try (startup) {
        flink.close();
      }
    }
  }
}
