package dev.lockstep.watch.inference;

/**
 * How many keys must have got through a pipeline before every one of its lanes has surely carried
 * one. A stalled lane holds back its share of any set of keys, so few missing among many mean that
 * none is stalled. The numbers come from Chernoff's bound on the binomial distribution.
 */
final class LaneOdds {
  static final int MAX_MISSING = 128;

  /** The chance of overlooking a stalled lane is below one in a billion. */
  private static final double MIN_SURPRISE = Math.log(1e9);

  private final double share;
  private final int[] minKeys = new int[MAX_MISSING + 1];

  /** Even in one lane, a few keys could match by chance. */
  LaneOdds(int lanes) {
    this.share = 1.0 / Math.max(2, lanes);
  }

  /** The fewest keys among which so many may be missing. */
  int minKeys(int missing) {
    if (minKeys[missing] == 0) {
      int keys = (int) (missing / share) + 1;
      while (surprise(keys, missing) < MIN_SURPRISE) {
        keys += 1 + keys / 1000;
      }
      minKeys[missing] = keys;
    }
    return minKeys[missing];
  }

  /** Whether so many are missing that going on with these keys is slower than starting anew. */
  boolean isHopeless(int keys, int missing) {
    return missing > MAX_MISSING || (missing >= 8 && missing > keys * share / 2);
  }

  private double surprise(int keys, int missing) {
    double expected = keys * share;
    return (missing == 0 ? 0 : missing * Math.log(missing / expected))
        + (keys - missing) * Math.log((keys - missing) / (keys - expected));
  }
}
