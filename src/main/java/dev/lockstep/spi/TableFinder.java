package dev.lockstep.spi;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Names;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns the names that a user wrote into tables of one store, as it was when this was made. */
public final class TableFinder {
  private static final String PART = "(\"(?:[^\"]|\"\")+\"|[^.\"]+)";
  private static final Pattern NAME = Pattern.compile("(?:" + PART + "\\.)?" + PART);

  private final Side side;
  private final List<Store.Entry> entries;

  public TableFinder(Side side, Store store) {
    this.side = side;
    this.entries = store.tables();
  }

  /** Whether the name stands for every table of a schema. */
  public static boolean isWildcard(String written) {
    return written.equals("*") || written.endsWith(".*");
  }

  /** The one table that a name picks. */
  public TableName find(String written) {
    Matcher parts = NAME.matcher(written);
    List<Store.Entry> matches = Names.matching(written, entries, entry -> entry.name().name());
    if (parts.matches()) {
      List<Store.Entry> parsed =
          Names.matching(
              unquoted(parts.group(2)), inSchema(parts.group(1)), entry -> entry.name().name());
      matches = parsed.isEmpty() ? matches : parsed;
    }
    if (matches.size() > 1
        && !written.contains(".")
        && matches.stream().anyMatch(Store.Entry::visible)) {
      matches = matches.stream().filter(Store.Entry::visible).toList();
    }
    if (matches.isEmpty()) {
      throw new LockstepException(
          "the "
              + side
              + " has no table "
              + written
              + ". Check the name, and the database in the URL");
    }
    if (matches.size() > 1) {
      throw new LockstepException(
          "%s is ambiguous on the %s. Write one of: %s"
              .formatted(
                  written,
                  side,
                  matches.stream().map(entry -> entry.name().toString()).collect(joining(", "))));
    }
    return matches.get(0).name();
  }

  /** The tables that {@code schema.*} stands for, or the one that any other name picks. */
  public List<TableName> expand(String written) {
    if (!isWildcard(written)) {
      return List.of(find(written));
    }
    List<Store.Entry> inSchema =
        written.equals("*")
            ? entries.stream().filter(Store.Entry::visible).toList()
            : inSchema(written.substring(0, written.length() - 2));
    List<TableName> tables =
        inSchema.stream().filter(Store.Entry::baseTable).map(Store.Entry::name).toList();
    if (tables.isEmpty()) {
      throw new LockstepException(
          written + " matches no table on the " + side + ". Check the schema's name");
    }
    return tables;
  }

  private List<Store.Entry> inSchema(@Nullable String schema) {
    return schema == null
        ? entries
        : Names.matching(unquoted(schema), entries, entry -> entry.name().schema());
  }

  private static String unquoted(String part) {
    boolean quoted = part.length() > 1 && part.startsWith("\"") && part.endsWith("\"");
    return quoted ? part.substring(1, part.length() - 1).replace("\"\"", "\"") : part;
  }
}
