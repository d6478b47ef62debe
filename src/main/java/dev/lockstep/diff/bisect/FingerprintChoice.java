package dev.lockstep.diff.bisect;

import dev.lockstep.compare.Comparison;
import dev.lockstep.compare.PortableFingerprint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.TableReader;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The fingerprint for a pair of tables.
 *
 * @param note why it is not the one that was wanted, or that would have been cheapest
 */
record FingerprintChoice(Fingerprint fingerprint, Optional<String> note) {

  /**
   * The one that is {@code wanted} if it can serve, and the cheapest given null. Fails if the
   * native one is wanted and cannot serve.
   */
  static FingerprintChoice among(
      Comparison comparison, TableReader source, TableReader target, @Nullable Fingerprint wanted) {
    Fingerprint best = best(comparison, source, target, wanted);
    Optional<String> obstacle =
        switch (best) {
          case NATIVE, PORTABLE ->
              source
                  .cannotSum()
                  .map(why -> "on the source, " + why)
                  .or(() -> target.cannotSum().map(why -> "on the target, " + why));
          case STREAMED, JOIN ->
              Optional.of("SQL cannot render its columns alike on both sides")
                  .filter(why -> wanted == Fingerprint.PORTABLE);
        };
    return new FingerprintChoice(
        obstacle.isPresent() ? Fingerprint.STREAMED : best,
        obstacle.map(why -> why + ", so it is streamed"));
  }

  private static Fingerprint best(
      Comparison comparison, TableReader source, TableReader target, @Nullable Fingerprint wanted) {
    Fingerprint portable =
        PortableFingerprint.serves(comparison.projection(Side.SOURCE))
            ? Fingerprint.PORTABLE
            : Fingerprint.STREAMED;
    if (wanted == Fingerprint.PORTABLE) {
      return portable;
    }
    if (wanted == Fingerprint.STREAMED
        || (wanted == Fingerprint.JOIN
            && !comparison.forbidsRepeats()
            && source.joinTo(target).isPresent())) {
      return wanted;
    }
    boolean hashAlike = source.checksumScheme().equals(target.checksumScheme());
    if (wanted == Fingerprint.NATIVE && !hashAlike) {
      throw new LockstepException(
          comparison.table()
              + ": the native fingerprint needs the same engine, column types and encoding on both"
              + " sides. Use --fingerprint portable or streamed");
    }
    // SQL gives a value more digits than it uses, so its type does not show that a copy rounds.
    TableSchema original = comparison.definition().source();
    boolean rounds =
        original.madeBy().query() == null
            && comparison.columns().stream()
                .anyMatch(
                    column -> column.rounds() && original.expression(column.name()).isEmpty());
    if (wanted == Fingerprint.NATIVE || (hashAlike && !rounds && source.hashesCheaply())) {
      return Fingerprint.NATIVE;
    }
    if (source.sendsCheaply() && target.sendsCheaply()) {
      return Fingerprint.STREAMED;
    }
    return hashAlike ? Fingerprint.NATIVE : portable;
  }
}
