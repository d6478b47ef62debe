package dev.lockstep.job.runtime;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;

/** Tells whether a checkpoint in the state folder can be restored from there. */
final class CheckpointCheck {
  private CheckpointCheck() {}

  /**
   * Why not, if so. A checkpoint names its shared files by their whole paths. Those of a folder
   * that was moved are gone, and those of one that was copied belong to the original.
   */
  static Optional<String> flaw(Path checkpoint, Path folder) {
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(Files.newInputStream(checkpoint.resolve("_metadata"))))) {
      return Checkpoints.loadCheckpointMetadata(
              in, CheckpointCheck.class.getClassLoader(), "file://" + checkpoint)
          .getOperatorStates()
          .stream()
          .flatMap(operator -> operator.getStates().stream())
          .flatMap(task -> task.getManagedKeyedState().stream())
          .flatMap(
              state ->
                  state instanceof IncrementalKeyedStateHandle incremental
                      ? incremental.getSharedStateHandles().stream()
                      : Stream.empty())
          .flatMap(
              shared ->
                  shared.getHandle() instanceof FileStateHandle file
                      ? Stream.of(Path.of(file.getFilePath().getPath()))
                      : Stream.empty())
          .filter(file -> !file.startsWith(folder) || !Files.exists(file))
          .findFirst()
          .map(
              file ->
                  file.startsWith(folder) ? "it lacks a file" : "the state folder has been moved");
    } catch (IOException | RuntimeException unreadable) {
      return Optional.of("it is damaged");
    }
  }
}
