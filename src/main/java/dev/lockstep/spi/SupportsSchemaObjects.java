package dev.lockstep.spi;

import dev.lockstep.model.TableName;
import dev.lockstep.model.schema.SchemaObject;
import dev.lockstep.model.schema.Sequence;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.spi.write.SupportsWrites;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;

/** A store that can tell what makes its tables behave, and where its sequences stand. */
public interface SupportsSchemaObjects extends SupportsWrites {
  /**
   * The same for two stores only if they print one expression alike, and have the same kinds of
   * object.
   */
  String engine();

  SqlToken.Quoting quoting();

  List<SchemaObject> objectsOf(TableName table);

  /** The schema's views, routines and grants, and its sequences that feed no column. */
  List<SchemaObject> objectsIn(String schema);

  /** Those that feed a column of these tables. */
  List<Sequence> sequences(List<TableName> tables);

  /** The last of the sequence's coming values that the column holds already. */
  Optional<BigInteger> lastCollision(Sequence.Feed feed, Sequence.Counter counter);

  /**
   * Statements after which the sequence gives nothing before this value. They never move it back.
   */
  List<String> advance(Sequence sequence, BigInteger next);

  /** The end of the log, as the engine writes a position. */
  Optional<String> printedPosition();
}
