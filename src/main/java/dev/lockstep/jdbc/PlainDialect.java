package dev.lockstep.jdbc;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.Type;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.Sql;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Standard SQL, and an engine's types. A subclass overrides what its engine spells otherwise.
 * Values are written into a query and not bound, as engines limit how many may be.
 */
public abstract class PlainDialect implements Dialect {
  /** What no engine or driver takes for an escape or a placeholder. */
  private static final Pattern HARMLESS = Pattern.compile("[\\w .,:@/+=#-]*");

  private static final Pattern BEYOND_THE_CALENDAR = Pattern.compile("BC$|infinity|^[+-]|^\\d{5}");
  private static final Mapping UNKNOWN = Mapping.of(".*", Kind.OPAQUE);

  private final String prefix;
  private final List<Mapping> mappings;

  /** The first mapping that matches a type's name is the type's. */
  protected PlainDialect(String engine, List<Mapping> mappings) {
    this.prefix = engine + ":";
    this.mappings = mappings;
  }

  public Type type(DeclaredType declared) {
    return type(declared, declared.name());
  }

  /** The type, if its mapping goes by another name than the user knows. */
  protected final Type type(DeclaredType declared, String name) {
    return mapping(name).type(declared, prefix + name);
  }

  /** That of the type, or of an array's elements. */
  public final Mapping mapping(Type type) {
    return mapping(nameOf(type));
  }

  /** The name by which the type's mapping was found. */
  protected final String nameOf(Type type) {
    return type.stored().substring(prefix.length());
  }

  private Mapping mapping(String name) {
    return mappings.stream()
        .filter(mapping -> mapping.names().matcher(name).matches())
        .findFirst()
        .orElse(UNKNOWN);
  }

  /** For an engine whose only integers are decimals with no fraction. They round nothing. */
  protected static Type integerIfWhole(Type type) {
    return type.is(Kind.DECIMAL) && type.precision() == 0
        ? Type.scalar(
            type.declared(),
            type.stored(),
            Kind.INTEGER,
            Type.UNLIMITED,
            type.size() == Type.UNLIMITED
                ? Type.UNLIMITED
                : BigInteger.TEN.pow(type.size()).bitLength())
        : type;
  }

  /** Whether the engine stores an empty value of the type as NULL. */
  public boolean emptyIsNull(Type type) {
    return false;
  }

  /** The most bytes in a text that SQL puts together. */
  public int longestText() {
    return Type.UNLIMITED;
  }

  /** The end of a query that reads no table. */
  public String fromNothing() {
    return "";
  }

  /** A text, such that it is grouped with another only if every character is the same. */
  public String exact(String text) {
    return text;
  }

  @Override
  public final String distinct(Type type, String value) {
    return type.is(Kind.FLOAT) || (mapping(type).text() == null && type.kind().isPlain())
        ? value
        : exact(text(type, value));
  }

  /** How the engine quotes names and texts. */
  public SqlToken.Quoting quoting() {
    return SqlToken.Quoting.STANDARD;
  }

  /** Any text as SQL, with nothing in it that could end the literal. */
  protected String escaped(String text) {
    return text.codePoints()
        .mapToObj(each -> (Character.isBmpCodePoint(each) ? "\\%04x" : "\\+%06x").formatted(each))
        .collect(joining("", "U&'", "'"));
  }

  protected static boolean isHarmless(String text) {
    return HARMLESS.matcher(text).matches();
  }

  /**
   * Selects the names of a table's indexes that do not hold every row, where the driver does not
   * tell.
   */
  public Optional<Sql> partialIndexes(TableName table) {
    return Optional.empty();
  }

  /**
   * A query that gives a row only if the account can see every table of a schema. It is empty where
   * the catalog hides no table, or the engine cannot say.
   */
  public Optional<Sql> seesAllTables(String schema) {
    return Optional.empty();
  }

  @Override
  public Sql string(String text) {
    return Sql.of(isHarmless(text) ? "'" + text + "'" : escaped(text));
  }

  @Override
  public String text(Type type, String value) {
    return requireNonNullElse(mapping(type).text(), "$v").replace("$v", value);
  }

  @Override
  public String selected(Projection.Field field, String value) {
    return isReadAsText(field.column().type()) ? text(field.column().type(), value) : value;
  }

  @Override
  public Decoder decoder(Type type) {
    return isReadAsText(type) ? ResultSet::getString : JdbcValueReaders.decoder(type);
  }

  private boolean isReadAsText(Type type) {
    return type.array() || mapping(type).readsText();
  }

  @Override
  public Optional<Sql> literal(Column column, String value) {
    String template = mapping(column.type()).literal();
    if (template == null || column.type().array()) {
      return Optional.empty();
    }
    return LiteralFitter.literals(column.type(), value)
        .map(
            spelt ->
                Sql.of(
                    StringUtils.replaceEach(
                        template,
                        new String[] {"$s", "$n", "$x", "$t"},
                        new String[] {string(spelt).text(), spelt, spelt, column.declared()})));
  }

  /** Engines differ on which floats are equal. */
  @Override
  public boolean finds(Projection.Field field) {
    Mapping mapping = mapping(field.column().type());
    boolean respelt =
        field.comparedAs() != field.column().kind()
            && (field.comparedAs() == Kind.CHAR || field.comparedAs() == Kind.UUID);
    return mapping.literal() != null
        && field.column().kind() != Kind.FLOAT
        && field.comparedAs() != Kind.FLOAT
        && (!respelt || mapping.text() != null);
  }

  @Override
  public boolean isAmbiguous(Column column, String value) {
    return column.kind().isMoment()
        && mapping(column.type()).text() != null
        && BEYOND_THE_CALENDAR.matcher(value).find();
  }

  @Override
  public String aliased(TableName table, String alias) {
    return table(table) + " " + alias;
  }

  @Override
  public boolean comparesTuples() {
    return false;
  }

  /** A key that is declared need not be enforced. */
  @Override
  public final boolean joins() {
    return false;
  }

  @Override
  public String concat(List<String> texts) {
    return "(" + String.join(" || ", texts) + ")";
  }

  @Override
  public final boolean skipsNulls() {
    return false;
  }

  @Override
  public final String joined(List<String> texts) {
    return concat(texts.stream().flatMap(text -> Stream.of("','", text)).skip(1).toList());
  }

  @Override
  public String length(Type type, String value, String text) {
    return asInteger("length(" + text + ")");
  }

  @Override
  public String asInteger(String number) {
    return "CAST(CAST(" + number + " AS bigint) AS varchar(20))";
  }

  /** A row that needs them then has no hash, and is read. */
  @Override
  public String floatBits(String value) {
    return "NULL";
  }
}
