package dev.lockstep.connector.redis;

import dev.lockstep.spi.Keyspace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Lists the source's keys, and then the target's. */
final class SourceThenTargetScan implements Keyspace.Scan {
  private final Deque<Keyspace.Scan> left;
  private final PerSide<KeyCounts> census;
  private final boolean filtered;
  private @Nullable PerSide<Optional<KeyCounts.Count>> atFirst;

  SourceThenTargetScan(PerSide<Keyspace.Scan> scans, PerSide<KeyCounts> census, boolean filtered) {
    this.left = new ArrayDeque<>(List.of(scans.source(), scans.target()));
    this.census = census;
    this.filtered = filtered;
  }

  @Override
  public Optional<Keyspace.Page> next() {
    if (atFirst == null) {
      atFirst = census.map(KeyCounts::count);
    }
    for (; !left.isEmpty(); left.remove()) {
      Optional<Keyspace.Page> page = left.element().next();
      if (page.isPresent()) {
        return page;
      }
    }
    return Optional.empty();
  }

  @Override
  public OptionalLong sharedSize() {
    PerSide<Optional<KeyCounts.Count>> now = census.map(KeyCounts::count);
    return !filtered
            && now.equals(atFirst)
            && !now.either(Optional::isEmpty)
            && now.map(count -> count.orElseThrow().keys()).alike()
        ? OptionalLong.of(now.source().orElseThrow().keys())
        : OptionalLong.empty();
  }
}
