package dev.lockstep.jdbc;

import dev.lockstep.sql.read.PortableHash;
import dev.lockstep.sql.read.RowHash;
import java.util.Optional;

/** The portable hash, for as far as a probe vouches for it. */
record ProbedHash(PortableHash hash, Probe probe) implements RowHash {
  @Override
  public String scheme() {
    return hash.scheme();
  }

  @Override
  public String ofRow(long seed) {
    return hash.ofRow(seed);
  }

  @Override
  public String ofKey() {
    return hash.ofKey();
  }

  @Override
  public Optional<String> flaw() {
    return probe.flaw(hash.relation().projection());
  }
}
