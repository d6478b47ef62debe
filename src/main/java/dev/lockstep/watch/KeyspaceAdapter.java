package dev.lockstep.watch;

import dev.lockstep.compare.ColumnPair;
import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.Digests;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Keyspace;
import dev.lockstep.spi.Stores;
import dev.lockstep.watch.converge.RoundRead;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A watch's view of a table that is a {@link Keyspace}. */
public final class KeyspaceAdapter {
  /** A finding must stay small enough for Kafka. */
  private static final int MAX_PARTS = 100;

  private static final int MAX_NAME = 1000;

  private KeyspaceAdapter() {}

  /** Empty for a table of rows. Fails if the config asks for what only those have. */
  public static Optional<Keyspace> of(Stores stores, Comparison comparison) {
    TablePair pair = comparison.definition().pair();
    Scope scope = pair.scope();
    Optional<ColumnPair> expiry =
        comparison.columns().stream()
            .filter(column -> column.name().equals(KeyMismatch.EXPIRY))
            .findFirst();
    Duration tolerance =
        expiry
            .filter(column -> !scope.leeway().absolute().named().isEmpty())
            .map(
                column ->
                    Duration.of(column.parts().get(0).absolute().longValue(), ChronoUnit.MICROS))
            .orElse(Keyspace.Options.TOLERANCE);
    Optional<Keyspace> keyspace =
        stores.keyspace(
            pair,
            new Keyspace.Options(
                Keyspace.Depth.VALUES,
                0,
                expiry.isPresent(),
                tolerance,
                Keyspace.Options.BATCH,
                Keyspace.Options.BATCH_BYTES,
                MAX_PARTS));
    if (keyspace.isPresent()
        && !(scope.key().isEmpty()
            && scope.columns().isEmpty()
            && scope.renames().isEmpty()
            && scope.sourceFilter().softDelete() == null
            && scope.sourceFilter().equals(scope.targetFilter())
            && scope.ignore().stream().allMatch(KeyMismatch.EXPIRY::equalsIgnoreCase))) {
      throw new LockstepException(
          pair.id()
              + " takes only target, where, tolerance and ignore: [expiry]. Take the other keys"
              + " out");
    }
    return keyspace;
  }

  /**
   * The row by which a round tells whether a key that differs has stood still: a digest of what
   * differs on one side. One that could not be judged never reads the same twice. A key that is
   * equal has no row.
   */
  static RoundRead.Found found(Comparison comparison, KeyMismatch mismatch, Side side) {
    if (mismatch.kind() == (side == Side.SOURCE ? Finding.Type.EXTRA : Finding.Type.MISSING)) {
      return RoundRead.Found.NOTHING;
    }
    @Nullable String[] row = new String[comparison.columns().size()];
    row[0] = mismatch.key();
    row[1] =
        side
            + Digests.sha256(
                mismatch.parts().stream()
                    .<@Nullable String>flatMap(
                        part ->
                            Stream.of(
                                part.id(), side == Side.SOURCE ? part.source() : part.target()))
                    .toList());
    return new RoundRead.Found(List.of(Row.of(row)), mismatch.isDefinite() ? 0 : System.nanoTime());
  }

  static Map<String, Finding.Values> columns(KeyMismatch mismatch) {
    Map<String, Finding.Values> columns = new LinkedHashMap<>();
    mismatch
        .columns()
        .forEach((name, values) -> columns.put(StringUtils.abbreviate(name, MAX_NAME), values));
    return columns;
  }
}
