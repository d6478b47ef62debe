package dev.lockstep.jdbc;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Projection;
import dev.lockstep.spi.Profiler;
import dev.lockstep.spi.TableInspector;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.read.LiteralKeyFilter;
import dev.lockstep.sql.read.PortableHashSql;
import dev.lockstep.sql.read.SqlInspector;
import java.util.List;
import java.util.Optional;

/** Explains differences by queries that bind nothing. */
record PlainProfiler(PlainStore store, PlainDialect dialect, ChecksumProbe probe)
    implements Profiler {
  @Override
  public TableInspector inspector(Projection projection) {
    return new SqlInspector(store.database()::read, dialect::exact, store.relation(projection));
  }

  @Override
  public Optional<String> joiningProof(Projection source, Projection target) {
    return Optional.empty();
  }

  @Override
  public Optional<String> summingProof(Projection rows, List<Key> except, long seed) {
    FilteredTable relation = store.relation(rows);
    boolean named =
        except.isEmpty()
            || (rows.keyFields().stream().allMatch(this::isFoundExactly)
                && (rows.key().size() == 1 || except.size() <= dialect.maxConditions()));
    if (!named || probe.flaw(relation.projection()).isPresent()) {
      return Optional.empty();
    }
    String others = new LiteralKeyFilter(relation).having(rows, except).text();
    return Optional.of(
        "SELECT count(*) AS n, sum(CAST(%s AS decimal(38, 0))) AS checksum\nFROM %s%s"
            .formatted(
                new PortableHashSql(relation).ofRow(seed),
                relation.from(),
                except.isEmpty() ? "" : "\nWHERE CASE WHEN " + others + " THEN 1 ELSE 0 END = 0"));
  }

  private boolean isFoundExactly(Projection.Field field) {
    return dialect.finds(field)
        && (field.column().kind().isPlain()
            || Column.BY_CODE_POINTS.equals(field.column().order()));
  }
}
