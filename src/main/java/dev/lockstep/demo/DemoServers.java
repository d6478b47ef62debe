package dev.lockstep.demo;

import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import org.apache.commons.io.file.PathUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The demo's servers and files. They go, last first, when it is closed or the process is stopped.
 */
final class DemoServers implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DemoServers.class);

  private final Deque<AutoCloseable> props = new ArrayDeque<>();
  private final Path folder;

  DemoServers() throws IOException {
    Path made = Files.createTempDirectory("lockstep-demo");
    this.folder = made;
    props.push(() -> PathUtils.deleteDirectory(made));
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "lockstep-demo-stop"));
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  /** Holds the stage while the thing starts, so that a Ctrl-C meanwhile still takes it down. */
  synchronized <T extends AutoCloseable> T add(Callable<T> start) {
    if (props.isEmpty()) {
      throw new LockstepException("the demo was stopped");
    }
    try {
      T started = start.call();
      props.push(started);
      return started;
    } catch (Exception failure) {
      throw new LockstepException("the demo could not start: " + failure.getMessage(), failure);
    }
  }

  @Override
  public synchronized void close() {
    while (!props.isEmpty()) {
      try {
        props.pop().close();
      } catch (Exception failure) {
        LOG.warn("The demo could not clean up", failure);
      }
    }
  }
}
