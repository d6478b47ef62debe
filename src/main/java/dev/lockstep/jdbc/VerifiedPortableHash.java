package dev.lockstep.jdbc;

import dev.lockstep.sql.read.PortableHashSql;
import dev.lockstep.sql.read.RowHashSql;
import java.util.Optional;

/** The portable hash, for as far as a probe vouches for it. */
record VerifiedPortableHash(PortableHashSql hash, ChecksumProbe probe) implements RowHashSql {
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
