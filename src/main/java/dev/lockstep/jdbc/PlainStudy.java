package dev.lockstep.jdbc;

import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.Projection;
import dev.lockstep.spi.Inspector;
import dev.lockstep.spi.Study;
import dev.lockstep.sql.Relation;
import dev.lockstep.sql.read.PlainKeyFilter;
import dev.lockstep.sql.read.PortableHash;
import dev.lockstep.sql.read.SqlInspector;
import java.util.List;
import java.util.Optional;

/** Explains differences by queries that bind nothing. */
record PlainStudy(PlainStore store, PlainDialect dialect, Probe probe) implements Study {
  @Override
  public Inspector inspector(Projection projection) {
    return new SqlInspector(store.database()::read, dialect::exact, store.relation(projection));
  }

  @Override
  public Optional<String> joiningProof(Projection source, Projection target) {
    return Optional.empty();
  }

  @Override
  public Optional<String> summingProof(Projection rows, List<Key> except, long seed) {
    Relation relation = store.relation(rows);
    boolean named =
        except.isEmpty()
            || (rows.keyFields().stream().allMatch(this::isFoundExactly)
                && (rows.key().size() == 1 || except.size() <= dialect.mostConditions()));
    if (!named || probe.flaw(relation.projection()).isPresent()) {
      return Optional.empty();
    }
    String others = new PlainKeyFilter(relation).having(rows, except).text();
    return Optional.of(
        "SELECT count(*) AS n, sum(CAST(%s AS decimal(38, 0))) AS checksum\nFROM %s%s"
            .formatted(
                new PortableHash(relation).ofRow(seed),
                relation.from(),
                except.isEmpty() ? "" : "\nWHERE CASE WHEN " + others + " THEN 1 ELSE 0 END = 0"));
  }

  private boolean isFoundExactly(Projection.Field field) {
    return dialect.finds(field)
        && (field.column().kind().isPlain()
            || Column.BY_CODE_POINTS.equals(field.column().order()));
  }
}
