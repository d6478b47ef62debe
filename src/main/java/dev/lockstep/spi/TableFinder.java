package dev.lockstep.spi;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.schema.SqlToken;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the names that a user wrote into tables of one store, as it was when this was made. */
public final class TableFinder {
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|`(?:[^`]|``)++`|[^.\"]+)";
  private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  private final Side side;
  private final Store store;
  private final List<Store.Entry> entries;
  private final String defaultSchema;

  /** The entries by their names, whatever the case. There may be thousands to look up. */
  private final Map<String, List<Store.Entry>> byName =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final Set<String> schemas = new LinkedHashSet<>();

  /** Those that are in the URL's own database. */
  private final Set<String> nearSchemas = new HashSet<>();

  public TableFinder(Side side, Store store) {
    this.side = side;
    this.store = store;
    this.entries = store.tables();
    this.defaultSchema = store.defaultSchema();
    for (Store.Entry entry : entries) {
      byName.computeIfAbsent(entry.name().name(), unused -> new ArrayList<>()).add(entry);
      schemas.add(entry.name().schema());
      if (entry.place() != Store.Place.ELSEWHERE) {
        nearSchemas.add(entry.name().schema());
      }
    }
  }

  /** Whether the name stands for every table of a schema. */
  public static boolean isWildcard(String written) {
    return written.equals("*") || written.endsWith(".*");
  }

  /**
   * Whether the name stands for the shards of one table, as {@code orders_*} and {@code
   * shop_*.orders} do.
   */
  public static boolean isPattern(String written) {
    Matcher parts = NAME.matcher(written);
    return !isWildcard(written)
        && parts.matches()
        && Stream.of(parts.group(1), parts.group(2))
            .anyMatch(part -> part != null && part.contains("*") && unquoted(part).equals(part));
  }

  /**
   * The tables that a pattern matches, each with the text that its asterisks stand for. Views and
   * partitions are left out.
   */
  public Map<TableName, String> findMatches(String pattern) {
    TableName parts = asWritten(pattern);
    Pattern form =
        Pattern.compile(
            glob(parts.schema()) + "\0" + glob(parts.name()),
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    Map<TableName, String> found = new LinkedHashMap<>();
    for (Store.Entry entry : entries) {
      boolean bare = parts.schema().isEmpty();
      Matcher match =
          form.matcher((bare ? "" : entry.name().schema()) + "\0" + entry.name().name());
      if (entry.baseTable() && (!bare || entry.place() == Store.Place.DEFAULT) && match.matches()) {
        found.put(
            entry.name(),
            IntStream.rangeClosed(1, match.groupCount())
                .mapToObj(match::group)
                .collect(joining(".")));
      }
    }
    return found;
  }

  private static String glob(String part) {
    return Stream.of(part.split("\\*+", -1)).map(Pattern::quote).collect(joining("(.*)"));
  }

  /** The name in its parts, with no schema unless it has one. */
  public static TableName asWritten(String written) {
    Matcher parts = NAME.matcher(written);
    return parts.matches()
        ? new TableName(
            parts.group(1) == null ? "" : unquoted(parts.group(1)), unquoted(parts.group(2)))
        : new TableName("", written);
  }

  /** The tables whose names a query holds. A column that is named like a table passes for one. */
  public List<TableName> namedIn(List<SqlToken> query) {
    return IntStream.range(0, query.size())
        .filter(
            i ->
                query.get(i).isName()
                    && i > 0
                    && Stream.of("from", "join", ",", "(", "only").anyMatch(query.get(i - 1)::is))
        .mapToObj(
            i ->
                i + 2 < query.size() && query.get(i + 1).is(".")
                    ? new TableName(query.get(i).text(), query.get(i + 2).text())
                    : new TableName("", query.get(i).text()))
        .distinct()
        .flatMap(name -> lookFor(name.toString()).stream())
        .distinct()
        .toList();
  }

  /** The one table that a name picks. */
  public TableName find(String written) {
    List<TableName> matches = matching(written);
    if (matches.isEmpty()) {
      throw new LockstepException(
          "the "
              + side
              + " has no table "
              + written
              + ". Check the name, the database in the URL, and that the user may read it");
    }
    if (matches.size() > 1) {
      throw new LockstepException(
          "%s is ambiguous on the %s. Write one of: %s"
              .formatted(
                  written, side, matches.stream().map(TableName::toString).collect(joining(", "))));
    }
    return matches.get(0);
  }

  /** The one table that a name picks, or all that a wildcard does. Fails if there is none. */
  public List<TableName> findAll(String written) {
    List<TableName> tables =
        isWildcard(written) ? tablesOf(schemaOf(written)) : List.of(find(written));
    if (tables.isEmpty()) {
      throw new LockstepException(
          written + " matches no table on the " + side + ". Check the schema's name");
    }
    return tables;
  }

  /** Why a wildcard may not stand for all the tables of this schema, if so. */
  public Optional<String> hiddenTables(String schema) {
    return store
        .hiddenTables(schema)
        .map(
            why ->
                "%s.* on the %s may have more tables: %s, or list the tables by name"
                    .formatted(schema, side, why));
  }

  /** The table that a name picks, if it picks exactly one. */
  public Optional<TableName> lookFor(String written) {
    List<TableName> matches = matching(written);
    return matches.size() == 1 ? Optional.of(matches.get(0)) : Optional.empty();
  }

  /** This store's table for one of the other's, where the user has not named it. */
  public Optional<TableName> copyOf(TableName table, TableFinder other) {
    return lookFor(new TableName(schemaFor(table.schema(), other), table.name()).toString());
  }

  private List<TableName> matching(String written) {
    if (entries.size() == 1 && entries.get(0).place() == Store.Place.ALONE) {
      return List.of(entries.get(0).name());
    }
    Matcher parts = NAME.matcher(written);
    List<Store.Entry> matches = List.of();
    if (parts.matches()) {
      matches = named(parts.group(1), unquoted(parts.group(2)));
    }
    boolean qualified = !matches.isEmpty() && parts.group(1) != null;
    if (matches.isEmpty()) {
      matches = named(null, written);
    }
    List<Store.Entry> visible =
        matches.stream().filter(entry -> entry.place() == Store.Place.DEFAULT).toList();
    return (qualified || visible.isEmpty() ? matches : visible)
        .stream().map(Store.Entry::name).toList();
  }

  /** The schema that a wildcard stands for. */
  public String schemaOf(String wildcard) {
    if (wildcard.equals("*")) {
      return defaultSchema;
    }
    String written = wildcard.substring(0, wildcard.length() - 2);
    return schemasNamed(unquoted(written)).stream().findFirst().orElse(unquoted(written));
  }

  /**
   * This store's schema for one of the other's: the same name, except that one default schema
   * stands for the other where this database has no such schema of its own.
   */
  public String schemaFor(String schema, TableFinder other) {
    List<String> named = schemasNamed(schema);
    if (schema.equals(other.defaultSchema)
        && !defaultSchema.isEmpty()
        && Collections.disjoint(named, nearSchemas)) {
      return defaultSchema;
    }
    return named.isEmpty() ? schema : named.get(0);
  }

  /** The schema's tables, without views and partitions. */
  public List<TableName> tablesOf(String schema) {
    return entries.stream()
        .filter(entry -> entry.baseTable() && entry.name().schema().equals(schema))
        .map(Store.Entry::name)
        .toList();
  }

  public boolean isVacant(TableName table) {
    return entries.stream()
        .anyMatch(entry -> entry.place() == Store.Place.VACANT && entry.name().equals(table));
  }

  /** The name that a new table would have. */
  public TableName newName(String written) {
    Matcher parts = NAME.matcher(written);
    if (!parts.matches()) {
      return new TableName(defaultSchema, written);
    }
    return new TableName(
        parts.group(1) == null ? defaultSchema : schemaOf(parts.group(1) + ".*"),
        unquoted(parts.group(2)));
  }

  /** The tables that have this name, in any case. */
  public List<TableName> namedLike(TableName name) {
    return entries.stream()
        .map(Store.Entry::name)
        .filter(each -> each.toString().equalsIgnoreCase(name.toString()))
        .toList();
  }

  private List<Store.Entry> named(@Nullable String schema, String name) {
    List<String> wanted = schema == null ? List.of() : schemasNamed(unquoted(schema));
    return NameMatching.matching(
        name,
        byName.getOrDefault(name, List.of()).stream()
            .filter(
                entry ->
                    schema == null
                        ? entry.place() != Store.Place.ELSEWHERE
                        : wanted.contains(entry.name().schema()))
            .toList(),
        entry -> entry.name().name());
  }

  private List<String> schemasNamed(String name) {
    return NameMatching.matching(name, schemas, schema -> schema);
  }

  private static String unquoted(String part) {
    for (String quote : List.of("\"", "`")) {
      if (part.length() > 2 && part.startsWith(quote) && part.endsWith(quote)) {
        return part.substring(1, part.length() - 1).replace(quote + quote, quote);
      }
    }
    return part;
  }
}
