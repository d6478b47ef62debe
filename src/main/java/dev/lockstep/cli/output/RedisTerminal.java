package dev.lockstep.cli.output;

import dev.lockstep.cli.compat.RedisFullCheckOutputs;
import dev.lockstep.cli.compat.RedisFullCheckRoundFile;
import dev.lockstep.diff.keyspace.KeyspaceDiffListener;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.report.RecordFormat;
import dev.lockstep.report.RedisConflict;
import dev.lockstep.report.RedisRoundMetrics;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Shows a running comparison of Redis, and writes its files. */
public final class RedisTerminal implements KeyspaceDiffListener, AutoCloseable {
  private final RedisFullCheckOutputs outputs;
  private final RecordFormat format;
  private final boolean debug;
  private final String source;
  private final String target;
  private final @Nullable PrintWriter result;
  private final @Nullable PrintWriter log;

  /**
   * The files of an earlier run are gone once this is made, so that none is taken for this one's.
   */
  public RedisTerminal(
      RedisFullCheckOutputs outputs,
      RecordFormat format,
      boolean debug,
      Endpoint source,
      Endpoint target,
      int rounds) {
    this.outputs = outputs;
    this.format = format;
    this.debug = debug;
    this.source = source.toString();
    this.target = target.toString();
    for (int round = 1; round <= rounds; round++) {
      outputs.fileOfRound(round).ifPresent(RedisFullCheckRoundFile::clear);
    }
    outputs
        .fileOfRound(1)
        .ifPresent(file -> new RedisFullCheckRoundFile(file, 1, rounds == 1).close());
    this.result = open(outputs.result, StandardOpenOption.TRUNCATE_EXISTING);
    this.log = open(outputs.log, StandardOpenOption.APPEND);
  }

  private static @Nullable PrintWriter open(@Nullable Path file, StandardOpenOption ifThere) {
    try {
      return file == null
          ? null
          : new PrintWriter(
              Files.newBufferedWriter(
                  file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, ifThere));
    } catch (IOException failure) {
      throw new LockstepException(
          "cannot write "
              + file
              + ". Name a file in a folder that exists and that you may write to",
          failure);
    }
  }

  @Override
  public Conflicts round(Round round) {
    int database = Integer.parseInt(StringUtils.getDigits(round.pair().source().name()));
    RedisRoundMetrics metrics = new RedisRoundMetrics(round.equalByType(), round.took());
    Optional<RedisFullCheckRoundFile> file =
        outputs
            .fileOfRound(round.number())
            .map(path -> new RedisFullCheckRoundFile(path, round.number(), round.last()));
    return new Conflicts() {
      @Override
      public void add(KeyMismatch mismatch) {
        metrics.add(mismatch);
        file.ifPresent(open -> open.add(source, target, database, mismatch));
        if (round.last() && result != null) {
          for (RedisConflict conflict : RedisConflict.of(mismatch)) {
            result.print(
                database
                    + "\t"
                    + conflict.type()
                    + "\t"
                    + mismatch.key()
                    + "\t"
                    + conflict.fieldOrEmpty()
                    + "\n");
          }
        }
      }

      @Override
      public void close() {
        file.ifPresent(RedisFullCheckRoundFile::close);
        if (outputs.metrics) {
          log(
              metrics.write(
                  Instant.now(),
                  outputs.labels(),
                  database,
                  round.number(),
                  round.last(),
                  round.keys()));
        } else if (round.keys() + metrics.differingKeys() > 0) {
          note(
              String.format(
                  Locale.ROOT,
                  "%s, round %d: keys that differ: %,d",
                  round.pair().id(),
                  round.number(),
                  metrics.differingKeys()));
        }
      }
    };
  }

  @Override
  public void finding(Finding finding) {
    System.out.println(format.render(finding, null));
  }

  @Override
  public void note(String text) {
    log("note: " + Console.safe(text));
  }

  @Override
  public String failed(Throwable failure) {
    Console.failure(failure, debug);
    String why = Console.safe(Console.explain(failure));
    if (log != null) {
      log("error: " + why);
    }
    return why;
  }

  private void log(String line) {
    if (log == null) {
      System.err.println(line);
    } else {
      log.println(line);
      log.flush();
    }
  }

  @Override
  public void close() {
    Stream.of(result, log).filter(Objects::nonNull).forEach(PrintWriter::close);
    if (result != null && result.checkError()) {
      throw new LockstepException(
          "cannot write all of " + outputs.result + ". Check the free space");
    }
  }
}
