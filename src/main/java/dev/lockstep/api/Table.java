package dev.lockstep.api;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table or a view, and the database that holds it. {@link #toString} leaves the password out. */
public final class Table {
  final Endpoint endpoint;
  final String name;

  final @Nullable String query;

  private Table(Endpoint endpoint, String name, @Nullable String query) {
    this.endpoint = endpoint;
    this.name = name;
    this.query = query;
  }

  /**
   * Names a table. Nothing is connected to until a diff starts.
   *
   * @param url as the command line takes it, such as {@code postgresql://user@host/database}
   * @param name with or without its schema, or {@code schema.*} for all of a schema's tables, or a
   *     pattern such as {@code orders_*} for the shards of one
   * @throws DiffException if the URL cannot be read
   */
  public static Table at(String url, String name) {
    return at(List.of(url), name);
  }

  /**
   * Names a table whose rows are spread over several databases of one engine.
   *
   * @throws DiffException if a URL cannot be read, or is given twice
   */
  public static Table at(List<String> urls, String name) {
    if (urls.isEmpty()) {
      throw new IllegalArgumentException("there must be at least one URL");
    }
    try {
      return new Table(
          Endpoint.ofAll(urls.stream().map(Endpoint::parse).toList()), requireNonNull(name), null);
    } catch (LockstepException invalid) {
      throw new DiffException(invalid.getMessage(), invalid);
    }
  }

  /** This table, with a login that need not be escaped into its URL. */
  public Table as(String user, String password) {
    return new Table(
        Endpoint.ofAll(
            endpoint.servers().stream().map(server -> server.withLogin(user, password)).toList()),
        name,
        query);
  }

  /**
   * The result of a {@code SELECT} in place of the table, whose name then only names the
   * comparison.
   */
  public Table query(String sql) {
    return new Table(endpoint, name, requireNonNull(sql));
  }

  @Override
  public String toString() {
    return name + " at " + endpoint;
  }
}
