package dev.lockstep.sql;

import dev.lockstep.compare.Digests;
import dev.lockstep.model.Projection;
import dev.lockstep.model.StoredText;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** The capture of a store that is only swept. */
public final class SweepOnlyCapture implements ChangeCapture {
  private final Store store;
  private final String why;
  private final Supplier<?> epoch;
  private List<Object> stampedFor = List.of();
  private Map<TableName, String> stamps = Map.of();

  /** Definitions are read again only when {@code epoch} gives something new. */
  public SweepOnlyCapture(Store store, String why, Supplier<?> epoch) {
    this.store = store;
    this.why = why;
    this.epoch = epoch;
  }

  @Override
  public Optional<String> absence(List<TableName> tables) {
    return Optional.of(why);
  }

  @Override
  public List<DoctorAdvice> examine(List<Projection> tables, boolean trusted) {
    return List.of();
  }

  @Override
  public Map<TableName, Following> follow(List<Projection> tables) {
    return tables.stream()
        .map(table -> table.table().name())
        .distinct()
        .collect(Collectors.toMap(name -> name, name -> Following.SWEPT_ONLY));
  }

  @Override
  public Map<TableName, String> stamps(Collection<TableName> tables) {
    List<Object> now = List.of(epoch.get(), Set.copyOf(tables));
    if (!now.equals(stampedFor)) {
      stamps =
          store.tables().stream()
              .map(Store.Entry::name)
              .filter(tables::contains)
              .map(store::describe)
              .collect(
                  Collectors.toMap(
                      TableSchema::name,
                      table ->
                          Digests.sha256(
                              List.of(
                                  StoredText.ofColumns(table.columns()),
                                  table.uniqueKeys().toString()))));
      stampedFor = now;
    }
    return stamps;
  }
}
