package dev.lockstep.testing;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import java.util.List;

/** Definitions of tables that exist only in a test. */
public final class Schemas {
  public static final TableName TABLE = new TableName("public", "t");

  private Schemas() {}

  public static Column column(String name, Kind kind) {
    return column(name, kind, Type.UNLIMITED, false);
  }

  public static Column column(String name, Kind kind, int precision, boolean array) {
    return new Column(
        name,
        new Type(
            kind + "(" + precision + ")",
            kind.name(),
            kind,
            array,
            precision,
            Type.UNLIMITED,
            List.of()),
        false,
        kind.name(),
        null,
        null);
  }

  /** A table whose key, if it is given one, is unique and indexed. */
  public static TableSchema table(List<String> key, Column... columns) {
    List<List<String>> keys = key.isEmpty() ? List.of() : List.of(key);
    return new TableSchema(TABLE, List.of(columns), keys, keys, 100, true);
  }

  public static PairDefinition pair(TableSchema source, TableSchema target) {
    return new PairDefinition(new TablePair(TABLE, TABLE, Scope.WHOLE, false), source, target);
  }
}
