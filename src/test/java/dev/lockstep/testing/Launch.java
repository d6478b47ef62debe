package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A run of {@code bin/lockstep}, as a user would start it. */
public final class Launch implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  public final Process process;
  private final Path out;
  private final Path err;

  private Launch(Path folder, Map<String, String> environment, List<String> command)
      throws IOException {
    out = Files.createTempFile(folder, "out", ".txt");
    err = Files.createTempFile(folder, "err", ".txt");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
  }

  public static Launch start(Path folder, Map<String, String> environment, Object... arguments) {
    try {
      return new Launch(
          folder,
          environment,
          Stream.concat(Stream.of(Path.of("bin/lockstep").toAbsolutePath()), Stream.of(arguments))
              .map(Object::toString)
              .toList());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Runs a command to its end. */
  public static Launch run(Path folder, Object... arguments) {
    Launch launch = start(folder, Map.of(), arguments);
    launch.exit();
    return launch;
  }

  public int exit() {
    return process.onExit().orTimeout(5, TimeUnit.MINUTES).join().exitValue();
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  /** The whole lines printed so far under {@code --format jsonl}. */
  public List<JsonNode> records() {
    String text = out();
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().map(Launch::json).toList();
  }

  public static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException invalid) {
      throw new AssertionError("not JSON: " + text, invalid);
    }
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Kills it as {@code kill -9} does. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public String toString() {
    return out() + err();
  }
}
