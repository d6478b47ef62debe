package dev.lockstep.diff.bisect;

import dev.lockstep.model.Fingerprint;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.NativeHashInJava;
import dev.lockstep.spi.TableReader;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * Compares two engines' rows by one engine's native hash: that side sums its rows in SQL, and the
 * other sends them.
 */
record OneSidedSums(
    TableReader summing, LongFunction<NativeHashInJava> hash, TableReader.ForeignSum sending) {
  /** Empty if neither side has a hash that the other's values can be put through. */
  static Optional<OneSidedSums> between(TableReader one, TableReader other) {
    return of(one, other).or(() -> of(other, one));
  }

  private static Optional<OneSidedSums> of(TableReader summing, TableReader sending) {
    return summing
        .nativeHashBySeed()
        .filter(unused -> !summing.isScattered())
        .flatMap(hash -> sending.foreignSum().map(sum -> new OneSidedSums(summing, hash, sum)));
  }

  /** The rows of the leaves, if their sums are equal. */
  Optional<RowCounts> ifEqual(LeafRanges leaves, long seed) {
    Checksum summed =
        summing.checksum(leaves.selection(), Fingerprint.NATIVE, seed).stream()
            .reduce(Checksum.EMPTY, Checksum::plus);
    return Optional.of(new RowCounts(summed.rows(), summed.rows()))
        .filter(unused -> summed.equals(sending.of(leaves.selection(), hash.apply(seed))));
  }
}
