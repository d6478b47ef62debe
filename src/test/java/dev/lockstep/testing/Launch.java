package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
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
    // A test's own options for the JVM go after those that the build gives every process.
    environment.forEach(
        (name, value) ->
            builder
                .environment()
                .merge(
                    name,
                    value,
                    (usual, own) -> name.equals("JAVA_OPTS") ? usual + " " + own : own));
    process = builder.start();
  }

  public static Launch start(Path folder, Map<String, String> environment, Object... arguments) {
    return program(
        folder,
        environment,
        Stream.concat(Stream.of(Path.of("bin/lockstep").toAbsolutePath()), Stream.of(arguments))
            .toArray());
  }

  /** Starts any other program. */
  public static Launch program(Path folder, Map<String, String> environment, Object... command) {
    try {
      return new Launch(folder, environment, Stream.of(command).map(Object::toString).toList());
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  @CanIgnoreReturnValue
  public Launch exits(int expected) {
    assertThat(exit()).as("%s", this).isEqualTo(expected);
    return this;
  }

  /** The address of the page, once the command has printed it. */
  public String page() {
    Pattern address = Pattern.compile("page is at (http\\S+)\\s");
    Waiting.until(
        "the page is served", () -> address.matcher(toString()).find() || !process.isAlive());
    return address
        .matcher(toString())
        .results()
        .findFirst()
        .orElseThrow(() -> new AssertionError(this))
        .group(1);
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
