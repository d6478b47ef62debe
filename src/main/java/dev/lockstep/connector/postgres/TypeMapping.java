package dev.lockstep.connector.postgres;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that Lockstep knows of each type: what its values mean, how they sort, and how to hash them.
 *
 * <p>In a hash, {@code $v} is the value, and each {@code $r} a number of its own, drawn from the
 * seed. PostgreSQL's hash functions are made for hash tables, so a type uses its own only where
 * that hides nothing, and otherwise goes through its text.
 */
enum TypeMapping {
  BOOLEAN(Kind.BOOLEAN, "boolean", "CASE WHEN $v THEN $r WHEN NOT $v THEN $r END"),
  /** The hash folds the two halves of a bigint together, so the whole value goes into the seed. */
  INTEGER(Kind.INTEGER, "bigint", "hashint8extended($v, $r # $v)", "integer", "smallint"),
  NUMERIC(Kind.DECIMAL, "numeric", Hash.PRINTED),
  REAL(Kind.FLOAT, "real", Hash.FLOAT),
  DOUBLE(Kind.FLOAT, "double precision", Hash.FLOAT),
  TEXT(Kind.TEXT, "text", Hash.TEXT, "character varying"),
  CHAR(Kind.CHAR, "bpchar", Hash.TEXT),
  ENUM(Kind.TEXT, "anyenum", Hash.PRINTED),
  BYTEA(Kind.BINARY, "bytea", Hash.BY_BITS),
  UUID(Kind.UUID, "uuid", "uuid_hash_extended($v, $r)"),
  JSON(Kind.JSON, "json", Hash.PRINTED, "jsonb"),
  DATE(Kind.DATE, "date", Hash.BY_BITS),
  TIME(Kind.TIME, "time without time zone", Hash.PRINTED),
  TIMESTAMP(Kind.TIMESTAMP, "timestamp without time zone", Hash.MOMENT.replace("$t", "$v")),
  TIMESTAMPTZ(
      Kind.TIMESTAMP_WITH_ZONE,
      "timestamp with time zone",
      Hash.MOMENT.replace("$t", "timezone(interval '0', $v)")),
  INTERVAL(Kind.INTERVAL, "interval", Hash.PRINTED),
  BITS(Kind.BITS, "varbit", Hash.PRINTED, "bit", "\"bit\"", "bit varying"),
  MONEY(Kind.MONEY, "money", Hash.PRINTED),
  COMPOSITE(Kind.COMPOSITE, "record", Hash.PRINTED),
  SHAPE(Kind.SHAPE, "geometry", Hash.PRINTED, "geography"),
  OPAQUE(Kind.OPAQUE, "raster", Hash.PRINTED),
  CITEXT(Kind.TEXT, "citext", Hash.PRINTED),
  OTHER(Kind.OTHER, "", Hash.PRINTED);

  private static final class Hash {
    /** Unlike a cast to text, concat gives exactly what a query prints. It takes NULL for ''. */
    static final String PRINTED =
        "CASE WHEN $v IS NULL AND concat($v) = '' THEN NULL ELSE hashtextextended(concat($v)"
            + " COLLATE \"C\", $r) END";

    static final String TEXT = "hashtextextended($v::text COLLATE \"C\", $r)";
    static final String FLOAT = "hashfloat8extended($v, $r)";
    static final String SMALL_INTEGER = "hashint4extended($v, $r)";

    /** These types' hashes take in every bit, but SQL reaches them only through an array. */
    static final String BY_BITS = "hash_array_extended(ARRAY[$v], $r)";

    /**
     * The hash ignores the sign and leaves the exponent unmixed. It also confuses NaN and infinity,
     * which a numeric with a declared precision cannot hold.
     */
    static final String BOUNDED_NUMERIC =
        "hashint4extended(numeric_cmp($v, 0), hash_numeric_extended($v, $r))";

    /**
     * The same beside one that has no precision, such as a quotient, whose zeros at the end must
     * not count.
     */
    static final String MIXED_NUMERIC =
        "CASE WHEN $v = 'Infinity' THEN $r WHEN $v = '-Infinity' THEN $r ELSE "
            + BOUNDED_NUMERIC
            + " END";

    /**
     * This hash folds too. A bin of 2^32 microseconds is the upper half of a time since 2000.
     * Before that, some versions bin wrongly, and the seconds tell apart the times that the hash
     * confuses.
     */
    static final String MOMENT =
        """
        timestamp_hash_extended($t, CASE WHEN $v >= '2000-01-01' \
        THEN timestamp_hash_extended(date_bin('4294.967296 s', $t, '2000-01-01'), $r) \
        ELSE hashfloat8extended(date_part('epoch', $v), $r) END)\
        """;
  }

  private static final int MICROSECONDS = 6;

  private final Kind kind;
  private final String sqlName;
  private final String hash;
  private final String aliases;

  TypeMapping(Kind kind, String sqlName, String hash, String... aliases) {
    this.kind = kind;
    this.sqlName = sqlName;
    this.hash = hash;
    this.aliases = "," + String.join(",", aliases) + ",";
  }

  static TypeMapping named(String storeType) {
    // PostGIS is often installed in a schema that is not on the search path.
    String name = storeType.replaceFirst("^.*\\.(geometry|geography)$", "$1");
    return Stream.of(values())
        .filter(type -> type.sqlName.equals(name) || type.aliases.contains("," + name + ","))
        .findFirst()
        .orElse(OTHER);
  }

  /** The mapping by which a column's values are hashed and bound. An array is only its text. */
  static TypeMapping of(Type type) {
    return type.array() ? OTHER : named(type.stored());
  }

  Kind kind() {
    return kind;
  }

  /** The type to which a key's text is cast. It holds every value of every alias. */
  String sqlName() {
    return sqlName;
  }

  /** SQL for the hash of a value, or for NULL. Two columns that are compared get the same. */
  static String hash(Type type, Type counterpart) {
    TypeMapping mapping = of(type);
    int size = Math.max(type.size(), counterpart.size());
    if (mapping == INTEGER && size < Integer.SIZE) {
      return Hash.SMALL_INTEGER;
    }
    if (mapping == NUMERIC && Math.min(type.size(), counterpart.size()) != Type.UNLIMITED) {
      return size == Type.UNLIMITED ? Hash.MIXED_NUMERIC : Hash.BOUNDED_NUMERIC;
    }
    return mapping.hash;
  }

  /** How Java works the same hash out. Empty if it goes by what the server prints. */
  static Optional<PostgresHashInJava.Form> hashInJava(Type type, Type counterpart) {
    String hash = hash(type, counterpart);
    return Optional.ofNullable(
        switch (of(type)) {
          case BOOLEAN -> PostgresHashInJava.Form.BOOLEAN;
          case INTEGER ->
              hash.equals(Hash.SMALL_INTEGER)
                  ? PostgresHashInJava.Form.SMALL_INTEGER
                  : PostgresHashInJava.Form.INTEGER;
          case NUMERIC -> hash.equals(Hash.PRINTED) ? null : PostgresHashInJava.Form.NUMERIC;
          case REAL, DOUBLE -> PostgresHashInJava.Form.FLOAT;
          case TEXT, CHAR -> PostgresHashInJava.Form.TEXT;
          case TIMESTAMP, TIMESTAMPTZ -> PostgresHashInJava.Form.MOMENT;
          case DATE -> PostgresHashInJava.Form.DATE;
          case UUID -> PostgresHashInJava.Form.UUID;
          default -> null;
        });
  }

  int precision(int modifier) {
    return switch (this) {
      // The scale is the low 11 bits, signed, of the modifier less 4.
      case NUMERIC -> modifier < 0 ? Type.UNLIMITED : (modifier - 4) << 21 >> 21;
      case MONEY -> 2;
      // The low 16 bits, which are all set where no precision is given.
      case INTERVAL -> Math.min(MICROSECONDS, modifier & 0xffff);
      case REAL -> Float.SIZE;
      case DOUBLE -> Double.SIZE;
      case TIME, TIMESTAMP, TIMESTAMPTZ -> modifier < 0 ? MICROSECONDS : modifier;
      default -> Type.UNLIMITED;
    };
  }

  /** See {@link Type#size}. */
  int size(String name, int modifier) {
    if (this == INTEGER) {
      return name.equals("smallint")
          ? Short.SIZE - 1
          : name.equals("integer") ? Integer.SIZE - 1 : Long.SIZE - 1;
    }
    return modifier < 0
        ? Type.UNLIMITED
        : switch (this) {
          case NUMERIC -> (modifier - 4) >> 16;
          case TEXT, CHAR -> modifier - 4;
          case BITS -> modifier;
          default -> Type.UNLIMITED;
        };
  }

  /** See {@link Column#order}. {@code collation} is null unless its order is pinned down. */
  @Nullable String order(@Nullable String collation) {
    return switch (this) {
      case TEXT -> collation;
      case CHAR -> collation == null ? null : sqlName + " " + collation;
      case REAL, DOUBLE -> "postgresql " + sqlName;
      default -> Column.naturalOrder(kind);
    };
  }
}
