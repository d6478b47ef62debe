package dev.lockstep.jdbc;

import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.Optional;

/** A database's tables. */
public interface TableCatalog {
  List<Store.Entry> tables();

  /** See {@link Store#defaultSchema}. */
  String defaultSchema();

  /** Empty if there is no such table. */
  Optional<TableSchema> describe(TableName table);
}
