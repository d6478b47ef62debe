package dev.lockstep.jdbc;

import static java.util.Objects.requireNonNullElse;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.lockstep.model.Column;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.model.schema.SqlToken;
import dev.lockstep.spi.HostNames;
import dev.lockstep.spi.Profiler;
import dev.lockstep.spi.SupportsProfiling;
import dev.lockstep.spi.TableReader;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.sql.FilteredTable;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.SqlStore;
import dev.lockstep.sql.SweepOnlyCapture;
import dev.lockstep.sql.connection.Database;
import dev.lockstep.sql.read.PortableHashSql;
import dev.lockstep.sql.read.SqlReader;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * A database that Lockstep only reads, and that has no stream. Its checksums are used only where a
 * {@link ChecksumProbe} vouches for them.
 */
public class PlainStore extends SqlStore implements SupportsProfiling {
  /** A watch looks at the catalog far more often than these engines like to be asked. */
  private static final long CATALOG_NANOS = Duration.ofSeconds(5).toNanos();

  private final PlainDriver driver;
  private final PlainDialect dialect;
  private final TableCatalog catalog;
  private final ChecksumProbe probe;
  private @Nullable String caveat;

  public PlainStore(PlainDriver driver, int connections, PlainDialect dialect) {
    this(driver, new Database(driver, connections), dialect);
  }

  public PlainStore(PlainDriver driver, Database database, PlainDialect dialect) {
    this(
        driver,
        database,
        dialect,
        new StandardCatalog(database, dialect, driver.endpoint().address()));
  }

  public PlainStore(
      PlainDriver driver, Database database, PlainDialect dialect, TableCatalog catalog) {
    super(driver.side(), database, dialect);
    this.driver = driver;
    this.dialect = dialect;
    this.catalog = catalog;
    this.probe = new ChecksumProbe(database, dialect, new ConcurrentHashMap<>());
  }

  /** Has users told that the connector was written from the engine's documentation alone. */
  @CanIgnoreReturnValue
  public final PlainStore untried(String engine) {
    caveat =
        "the connector for "
            + engine
            + " has not been run against a real server. Check it on a table whose differences you"
            + " know";
    return this;
  }

  @Override
  public final Optional<String> caveat() {
    return Optional.ofNullable(caveat);
  }

  /** The address has to do, as these engines share no way to name themselves. */
  @Override
  public String identity() {
    Endpoint endpoint = driver.endpoint();
    return endpoint.scheme().equals(Endpoint.JDBC)
        ? withOneNameForLoopback(driver.url()).address()
        : Strings.CS.replaceOnce(driver.url(), endpoint.host(), HostNames.resolved(endpoint.host()))
            + " "
            + StringUtils.substringBefore(endpoint.database(), '/')
            + " "
            + endpoint.selectingOptions();
  }

  /** Only its driver can parse a jdbc: URL, so no other host in it is resolved. */
  private static Endpoint withOneNameForLoopback(String url) {
    return Endpoint.parse(url.replaceFirst("(?i)(?<=//|@)localhost(?![\\w.-])", "127.0.0.1"));
  }

  @Override
  public final Optional<String> hiddenTables(String schema) {
    return dialect
        .seesAllTables(schema)
        .filter(query -> !passes(query))
        .map(
            query ->
                "the account may read only some of its tables. Grant it SELECT on the whole"
                    + " schema");
  }

  private boolean passes(Sql check) {
    try {
      return !database().list(check, row -> true).isEmpty();
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException denied) {
      return false;
    }
  }

  @Override
  public final List<Entry> tables() {
    return catalog.tables();
  }

  @Override
  public final String defaultSchema() {
    return catalog.defaultSchema();
  }

  @Override
  public final TableSchema describe(TableName table) {
    return catalog.describe(table).orElseThrow(() -> noSuchTable(driver.side(), table));
  }

  @Override
  public final SqlToken.Quoting quoting() {
    return dialect.quoting();
  }

  @Override
  protected final List<Column> columnsOf(String select) {
    return database()
        .describeResult(
            "SELECT * FROM (" + select + ") t WHERE 1 = 0",
            (result, i) -> {
              int size = result.getPrecision(i);
              int digits = result.getScale(i);
              Type type =
                  dialect.type(
                      new DeclaredType(
                          requireNonNullElse(result.getColumnTypeName(i), ""),
                          result.getColumnType(i),
                          size <= 0 ? Type.UNLIMITED : size,
                          digits < 0 || (size <= 0 && digits == 0) ? Type.UNLIMITED : digits));
              return new Column(
                  result.getColumnLabel(i),
                  type,
                  true,
                  null,
                  null,
                  null,
                  null,
                  dialect.emptyIsNull(type));
            });
  }

  /** The table as its queries see it. */
  protected FilteredTable relation(Projection projection) {
    return new FilteredTable(dialect, projection);
  }

  @Override
  public final TableReader reader(Projection projection) {
    FilteredTable relation = relation(projection);
    return SqlReader.plain(
        database(), relation, new VerifiedPortableHash(new PortableHashSql(relation), probe));
  }

  @Override
  public final Profiler profiler() {
    return new PlainProfiler(this, dialect, probe);
  }

  /** This machine's. No two of these engines tell theirs alike. */
  @Override
  public final Instant now() {
    return Instant.now();
  }

  @Override
  public final ChangeCapture capture(String watch) {
    return new SweepOnlyCapture(
        this, "Lockstep follows none in this engine", () -> System.nanoTime() / CATALOG_NANOS);
  }
}
