package dev.lockstep.connector.other;

import dev.lockstep.jdbc.DeclaredType;
import dev.lockstep.jdbc.LiteralFitter;
import dev.lockstep.jdbc.Mapping;
import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An engine of which only its driver tells. */
final class StandardDialect extends UnknownDialect {
  /** A name here is that of a code in {@link JDBCType}, and then the engine's own. */
  private static final List<Mapping> TYPES =
      List.of(
          Mapping.of("\\w+ (uuid|uniqueidentifier)", Kind.UUID),
          Mapping.of("\\w+ jsonb?", Kind.JSON),
          Mapping.of("(BOOLEAN|BIT) .*", Kind.BOOLEAN),
          // An integer may be unsigned, so its code does not bound it.
          Mapping.of("(TINYINT|SMALLINT|INTEGER|BIGINT) .*", Kind.INTEGER),
          Mapping.of("\\w+ decfloat", Kind.OTHER),
          Mapping.of("(NUMERIC|DECIMAL) .*", Kind.DECIMAL),
          Mapping.of("REAL .*|FLOAT real", Kind.FLOAT).ofBits(Float.SIZE),
          Mapping.of("(FLOAT|DOUBLE) .*", Kind.FLOAT),
          Mapping.of("N?CHAR .*", Kind.CHAR),
          Mapping.of("(N?VARCHAR|LONGN?VARCHAR|N?CLOB) .*|OTHER enum.*", Kind.TEXT),
          Mapping.of("((LONG)?(VAR)?BINARY|BLOB) .*", Kind.BINARY),
          Mapping.of("DATE .*", Kind.DATE),
          Mapping.of("TIME .*", Kind.TIME),
          Mapping.of("TIMESTAMP .*", Kind.TIMESTAMP),
          Mapping.of("TIMESTAMP_WITH_TIMEZONE .*", Kind.TIMESTAMP_WITH_ZONE));

  private record Names(String quote, boolean hasSchemas) {}

  private final Database database;
  private volatile @Nullable Names names;

  StandardDialect(String engine, Database database) {
    super(engine, TYPES.stream());
    this.database = database;
  }

  private Names names() {
    if (names == null) {
      names =
          database.describe(
              catalog ->
                  new Names(
                      catalog.getIdentifierQuoteString().strip(),
                      catalog.supportsSchemasInDataManipulation()));
    }
    return names;
  }

  @Override
  public Type type(DeclaredType declared) {
    return type(declared, declared.standardName() + " " + declared.name());
  }

  @Override
  public String quote(String identifier) {
    String quote = names().quote();
    if (quote.isEmpty() && !identifier.matches("\\w+")) {
      throw new LockstepException(
          "the driver cannot quote the name "
              + identifier
              + ". Ignore the column, or compare a view");
    }
    return quote + identifier.replace(quote, quote + quote) + quote;
  }

  @Override
  public String table(TableName table) {
    return names().hasSchemas() ? super.table(table) : quote(table.name());
  }

  /** Engines differ on whether padding counts, and few compare large objects. */
  @Override
  public boolean finds(Projection.Field field) {
    return super.finds(field)
        && !nameOf(field.column().type()).matches("(?s)(N?CHAR|N?CLOB|LONG\\w+|OTHER) .*");
  }

  @Override
  public Optional<Sql> literal(Column column, String value) {
    return LiteralFitter.literals(column.type(), value)
        .map(spelt -> Sql.of("?", column.kind().isString() ? spelt : new BigDecimal(spelt)));
  }

  /** An engine that is not known may have no way to stop at the first row. */
  @Override
  public Sql anyRow(String from) {
    return Sql.of("SELECT count(*) FROM " + from);
  }

  @Override
  public String limit(String order, long skipped, long rows) {
    return Dialect.fetchFirst(order, skipped, rows);
  }
}
