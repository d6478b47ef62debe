package dev.lockstep.config;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** The folder in which a watch keeps its ledger, its checkpoints and its log. */
public record StateDirectory(Path root) {

  /** What a watch keeps here, as a glob. */
  private static final String OF_WATCH =
      "ledger.db,ledger.db-*,checkpoints,flink-scratch,lockstep.log*,watch.lock";

  private static final int STICKY = 0x200;

  /** A process loses its lock when it closes any channel to the file, so it must not look twice. */
  private static final Set<Path> HELD_HERE = new HashSet<>();

  /** Proof that nobody else is at the same work. It ends with the process, however that ends. */
  public interface Claim extends AutoCloseable {
    @Override
    void close();
  }

  public Path ledger() {
    return root.resolve("ledger.db");
  }

  /** The ledger of loads and of bytes billed. */
  public Path loads() {
    return root.resolve("bigquery.db");
  }

  public Path checkpoints() {
    return root.resolve("checkpoints");
  }

  /** Flink's working files, which mean nothing once the job has ended. */
  public Path scratch() {
    return root.resolve("flink-scratch");
  }

  public Path log() {
    return root.resolve("lockstep.log");
  }

  private Path lock() {
    return root.resolve("watch.lock");
  }

  public boolean isClaimed() {
    synchronized (HELD_HERE) {
      if (HELD_HERE.contains(lock())) {
        return true;
      }
      try (FileChannel channel = FileChannel.open(lock(), StandardOpenOption.READ)) {
        return channel.tryLock(0, Long.MAX_VALUE, true) == null;
      } catch (NoSuchFileException never) {
        return false;
      } catch (IOException failure) {
        throw failed(failure);
      }
    }
  }

  public Claim claim() {
    // A status command holds the lock for an instant as it looks.
    return claim(lock(), Duration.ofSeconds(1))
        .orElseThrow(
            () ->
                new LockstepException(
                    "another watch is already running on "
                        + root
                        + ". Stop it first, or give this one its own name and state-dir"));
  }

  /** The right to load one table. Empty if another still has it when patience runs out. */
  public Optional<Claim> claimLoad(String table, Duration patience) {
    return claim(root.resolve("load-" + table + ".lock"), patience);
  }

  private Optional<Claim> claim(Path file, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    Optional<Claim> claim = tryClaim(file);
    while (claim.isEmpty()
        && System.nanoTime() - deadline < 0
        && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
      claim = tryClaim(file);
    }
    return claim;
  }

  private Optional<Claim> tryClaim(Path file) {
    synchronized (HELD_HERE) {
      if (HELD_HERE.contains(file)) {
        return Optional.empty();
      }
      try {
        makePrivate();
        FileChannel channel =
            FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (channel.tryLock() == null) {
          channel.close();
          return Optional.empty();
        }
        HELD_HERE.add(file);
        return Optional.of(() -> release(file, channel));
      } catch (IOException failure) {
        throw failed(failure);
      }
    }
  }

  /**
   * The ledger and the checkpoints hold rows' values. A folder that is shared by design, as /tmp
   * is, or that is another's, as a mounted volume may be, stays as it is; what is kept in it does
   * not.
   */
  private void makePrivate() throws IOException {
    Files.createDirectories(root);
    if (!root.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      return;
    }
    if (((int) Files.getAttribute(root, "unix:mode") & STICKY) != 0 || !restrict(root)) {
      Files.createDirectories(checkpoints());
      Files.createDirectories(scratch());
      // SQLite gives its other files the permissions of these.
      for (Path file : List.of(ledger(), loads(), root.resolve(log().getFileName() + ".0"))) {
        var unused = file.toFile().createNewFile();
      }
    }
    try (var ours = Files.newDirectoryStream(root, "{" + OF_WATCH + ",bigquery.db*}")) {
      ours.forEach(StateDirectory::restrict);
    }
  }

  /** Returns false if the user does not own it, or it has just gone. */
  @CanIgnoreReturnValue
  private static boolean restrict(Path path) {
    try {
      Files.setPosixFilePermissions(
          path,
          PosixFilePermissions.fromString(Files.isDirectory(path) ? "rwx------" : "rw-------"));
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  private void release(Path file, FileChannel channel) {
    synchronized (HELD_HERE) {
      try {
        channel.close();
        HELD_HERE.remove(file);
      } catch (IOException failure) {
        throw failed(failure);
      }
    }
  }

  /** The newest checkpoint that was completed. */
  public Optional<Path> latestCheckpoint() {
    if (!Files.isDirectory(checkpoints())) {
      return Optional.empty();
    }
    try (Stream<Path> found =
        Files.find(checkpoints(), 3, (path, attributes) -> path.endsWith("_metadata"))) {
      return found
          .map(Path::getParent)
          .filter(folder -> folder.getFileName().toString().matches("chk-\\d+"))
          .max(
              Comparator.comparing(
                  folder ->
                      Long.parseLong(folder.getFileName().toString().substring("chk-".length()))));
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  public void eraseCheckpoints() {
    try {
      PathUtils.cleanDirectory(checkpoints());
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  public void clearScratch() {
    try {
      PathUtils.cleanDirectory(Files.createDirectories(scratch()));
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  /** Deletes what a watch keeps here, and the folder itself unless the user keeps more in it. */
  public void erase() {
    try (var ours = Files.newDirectoryStream(root, "{" + OF_WATCH + "}")) {
      for (Path path : ours) {
        PathUtils.delete(path);
      }
      if (PathUtils.isEmptyDirectory(root)) {
        Files.delete(root);
      }
    } catch (IOException failure) {
      throw failed(failure);
    }
  }

  private LockstepException failed(IOException failure) {
    return new LockstepException(
        "cannot use the state folder "
            + root
            + " ("
            + failure
            + "). Check state-dir and its permissions",
        failure);
  }
}
