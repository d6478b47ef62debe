package dev.lockstep.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.Serial;
import java.io.Serializable;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a database is and how to log in. {@link #toString} leaves out the password and the options.
 *
 * @param host empty for a database in a file
 * @param port 0 for the store's default
 * @param database a name, or the path of a file; empty for none
 * @param shards all the servers of a side that has several. The other components are then the first
 *     one's.
 */
public record Endpoint(
    String scheme,
    String host,
    int port,
    String database,
    @Nullable String user,
    @Nullable String password,
    Map<String, String> options,
    List<Server> shards,
    Provided provided)
    implements Serializable {

  /** What an administrator has set up for Lockstep, which no driver is told of. */
  public record Provided(
      @Nullable String passwordFile, @Nullable String publication, @Nullable String slot)
      implements Serializable {
    public static final Provided NOTHING = new Provided(null, null, null);
  }

  /** One of a side's servers, under the user's name for it or else its number. */
  public record Server(String name, Endpoint endpoint) implements Serializable {}

  public Endpoint(
      String scheme,
      String host,
      int port,
      String database,
      @Nullable String user,
      @Nullable String password,
      Map<String, String> options) {
    this(scheme, host, port, database, user, password, options, List.of(), Provided.NOTHING);
  }

  public Endpoint with(Provided newProvided) {
    return new Endpoint(scheme, host, port, database, user, password, options, shards, newProvided);
  }

  /** The same login on another server or database, or under other options. */
  public Endpoint at(
      String newHost, int newPort, String newDatabase, Map<String, String> newOptions) {
    return new Endpoint(
        scheme, newHost, newPort, newDatabase, user, password, newOptions, List.of(), provided);
  }

  /**
   * The password for a connection that is made now. A file is read each time, as its secret may be
   * rotated.
   */
  public @Nullable String currentPassword() {
    String file = provided.passwordFile();
    try {
      return file == null
          ? password
          : Files.readString(Path.of(file))
              .replaceFirst("\\A\ufeff", "")
              .replaceFirst("[\r\n]+\\z", "");
    } catch (IOException unreadable) {
      throw new UnavailableException(
          "cannot read the password-file "
              + file
              + ". Check the path and its permissions, and that it is UTF-8",
          unreadable);
    }
  }

  /**
   * The side that these servers make together. Fails unless they are of one kind, and all
   * different.
   */
  public static Endpoint ofServers(List<Server> servers) {
    Endpoint first = servers.get(0).endpoint();
    if (servers.size() == 1) {
      return first;
    }
    Set<String> seen = new HashSet<>();
    for (Server server : servers) {
      Endpoint each = server.endpoint();
      if (each.isRedis()
          || each.isFile()
          || !(each.scheme.equals(first.scheme) || (each.isPostgres() && first.isPostgres()))) {
        throw new LockstepException(
            "shards must be databases of one engine, and not Redis or data files");
      } else if (!seen.add(each.address()) || !seen.add(server.name())) {
        throw new LockstepException(
            "two shards have the URL %s or the name %s. Keep one".formatted(each, server.name()));
      }
    }
    return new Endpoint(
        first.scheme,
        first.host,
        first.port,
        first.database,
        first.user,
        null,
        Map.of(),
        List.copyOf(servers),
        Provided.NOTHING);
  }

  /** The same for servers that go by their numbers. */
  public static Endpoint ofAll(List<Endpoint> endpoints) {
    return ofServers(
        IntStream.range(0, endpoints.size())
            .mapToObj(i -> new Server(Integer.toString(i + 1), endpoints.get(i)))
            .toList());
  }

  /** Each of its servers by itself. */
  public List<Endpoint> servers() {
    return shards.isEmpty() ? List.of(this) : shards.stream().map(Server::endpoint).toList();
  }

  /** The scheme of DuckDB's databases, and of the files that it reads. */
  public static final String FILES = "duckdb";

  /** The scheme of BigQuery, whose host is a project and whose database a dataset. */
  public static final String BIGQUERY = "bigquery";

  /**
   * The scheme of a URL that is handed to its JDBC driver as it is. The host is the driver's name.
   */
  public static final String JDBC = "jdbc";

  /** The option that holds such a URL, whole. */
  public static final String JDBC_URL = "secret-url";

  // The credentials run to the last @ that a host follows, so a password may hold @, / or #.
  private static final String START =
      "(?s)(?:jdbc:)?(?<scheme>[A-Za-z]\\w*)(?:\\+\\w+)?://(?:(?<login>.*)@)?";
  private static final String SERVER = "(?<host>\\[[\\w:.%]+]|[\\w.-]*)(?::(?<port>\\d{1,5}))?";
  private static final String QUERY = "(?:\\?(?<query>.*))?";
  private static final Pattern URL =
      Pattern.compile(START + SERVER + "/(?<database>[^?@/]*(?:/[^?@/]+)?)" + QUERY);
  private static final Pattern BARE_URL =
      Pattern.compile("(?=(?i:bigquery|rediss?):)" + START + SERVER + "(?<database>)" + QUERY);
  private static final Pattern FILE_URL =
      Pattern.compile("(?si)(?:jdbc:)?" + FILES + ":(?://(?:\\w*:?@)?)?(?<path>[^?]*)" + QUERY);
  private static final Pattern FOREIGN_URL =
      Pattern.compile(
          "(?si)jdbc:(?!(?:postgres|postgresql|mysql|mariadb|duckdb|clickhouse|trino|presto):)([\\w-]+):(.*)");
  private static final Pattern DATA_FILE =
      Pattern.compile("(?si)(?!jdbc:|.*://).+\\.(?:parquet|xlsx|(?:[ct]sv|txt)(?:\\.gz|\\.zst)?)");
  private static final Pattern PATH_AND_OPTIONS =
      Pattern.compile("(?s)(?<path>.+?)\\?(?<query>\\w+=.*)");
  private static final Set<String> SELECTING =
      Set.of(JDBC_URL, "master", "currentSchema", "databaseName", "instanceName");
  private static final Pattern JDBC_PASSWORD =
      Pattern.compile(
          "(?is)(?:pass\\w*|pwd|secret|token)=(?:\\{.*?}|[^;&]*)|(?<=:\\w{1,128})/[^/@].*(?=@)|(?<=//[^:/]{1,128}):.*(?=@)");
  private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  /** Reads a URL. The error never repeats the text, which may hold a password. */
  public static Endpoint parse(String url) {
    return parse(url, Path.of(""));
  }

  /**
   * Reads a URL, or the path of a data file or of a folder of them. A relative path starts from the
   * folder.
   */
  public static Endpoint parse(String url, Path folder) {
    Matcher foreign = FOREIGN_URL.matcher(url.strip());
    if (foreign.matches()) {
      // Each driver has its own place for a password, so only what cannot be one is ever shown.
      String place =
          url.contains("@") ? "" : foreign.group(2).replaceFirst("(?s)(?:[?;]|[\\w.]*=).*", "");
      return new Endpoint(
          JDBC,
          foreign.group(1).toLowerCase(Locale.ROOT),
          0,
          place,
          null,
          null,
          Map.of(JDBC_URL, url.strip()));
    }
    Matcher file = FILE_URL.matcher(url.strip());
    if (file.matches()) {
      return file(locate(decode(file.group("path")), folder), options(file));
    }
    Matcher optioned = PATH_AND_OPTIONS.matcher(url);
    boolean hasOptions = optioned.matches() && !new File(url).exists();
    String path = hasOptions ? optioned.group("path") : url;
    if (!isUrl(path)
        && !path.isBlank()
        && (isDataFile(path) || Files.isDirectory(folder.resolve(path)))) {
      return file(
          folder.resolve(path).toAbsolutePath().normalize().toString(),
          hasOptions ? options(optioned) : Map.of());
    }
    Matcher parts = URL.matcher(url.strip());
    Matcher bare = BARE_URL.matcher(url.strip());
    if (!parts.matches() && bare.matches()) {
      parts = bare;
    }
    if (!parts.matches() || port(parts) > 65_535) {
      throw new LockstepException(
          "not a database URL. Write it as postgresql://user:password@host:port/database");
    }
    Map<String, String> options = options(parts);
    String user = options.remove("user");
    String password = options.remove("password");
    String passwordFile = options.remove("password-file");
    if (parts.group("login") != null) {
      String[] login = parts.group("login").split(":", 2);
      user = decode(login[0]);
      password = login.length == 2 ? decode(login[1]) : password;
      if (isRedis(parts.group("scheme"))) {
        // As with Redis's own tools, a lone word before the host is a password.
        password = login.length == 1 ? user : password;
        user = login.length == 1 || user.isEmpty() ? null : user;
      }
    }
    return new Endpoint(
        parts.group("scheme").toLowerCase(Locale.ROOT),
        parts.group("host").isEmpty() ? "localhost" : parts.group("host"),
        port(parts),
        decode(parts.group("database")),
        user,
        password,
        options,
        List.of(),
        new Provided(
            passwordFile == null ? null : folder.resolve(passwordFile).toAbsolutePath().toString(),
            null,
            null));
  }

  /** Whether the text is meant as a URL, and not as the name of a table or a file. */
  public static boolean isUrl(String text) {
    return text.contains("://") || text.matches("(?si)jdbc:[\\w-]+:.*");
  }

  /**
   * Whether the text is the path of a data file, by its ending, or of a folder. Options may follow
   * it. A name with no slash is not taken for a folder, as it may be a table's.
   */
  public static boolean isDataFile(String text) {
    Matcher optioned = PATH_AND_OPTIONS.matcher(text);
    String path = optioned.matches() ? optioned.group("path") : text;
    return DATA_FILE.matcher(text).matches()
        || DATA_FILE.matcher(path).matches()
        || ((path.contains("/") || optioned.matches()) && new File(path).isDirectory());
  }

  public static Endpoint file(String path, Map<String, String> options) {
    return new Endpoint(FILES, "", 0, path, null, null, options);
  }

  /** After three slashes, a URL has an absolute path and SQLAlchemy a relative one. */
  private static String locate(String path, Path folder) {
    if (path.matches("/?(:memory:)?")) {
      return "";
    }
    Path asWritten = folder.resolve(path).toAbsolutePath().normalize();
    Path relative = folder.resolve(path.replaceFirst("^/", "")).toAbsolutePath().normalize();
    if (Files.exists(asWritten) && Files.exists(relative) && !asWritten.equals(relative)) {
      throw new LockstepException(
          "the URL could mean %s or %s. Write four slashes before a whole path"
              .formatted(asWritten, relative));
    }
    return (Files.exists(relative) ? relative : asWritten).toString();
  }

  private static Map<String, String> options(Matcher parts) {
    Map<String, String> options = new LinkedHashMap<>();
    for (String option : requireNonNullElse(parts.group("query"), "").split("&", -1)) {
      String[] pair = option.split("=", 2);
      if (!option.isEmpty()) {
        options.put(decode(pair[0]), pair.length == 2 ? decode(pair[1]) : "true");
      }
    }
    return options;
  }

  /**
   * Whether it is a data file or a folder of them, or DuckDB with no database. Neither can keep a
   * table.
   */
  public boolean isFile() {
    return host.isEmpty() && (database.isEmpty() || isDataFile(database));
  }

  public boolean isPostgres() {
    return scheme.matches("postgres(ql)?");
  }

  public boolean isRedis() {
    return isRedis(scheme);
  }

  private static boolean isRedis(String scheme) {
    return scheme.matches("(?i)rediss?");
  }

  /**
   * Which database it is, with no secret, so that it may be stored. Unlike {@link #toString}, it
   * tells apart two that differ only in an option, such as two jdbc: URLs.
   */
  public String address() {
    if (!shards.isEmpty()) {
      return shards.stream()
          .map(server -> server.name() + "=" + server.endpoint().address())
          .collect(joining(" "));
    }
    String selecting = selectingOptions();
    return host + ":" + port + "/" + database + (selecting.isEmpty() ? "" : "#" + selecting);
  }

  /** A digest of the options that choose among databases, or nothing if there are none. */
  public String selectingOptions() {
    Map<String, String> selecting = new TreeMap<>(options);
    if (!isFile()) {
      selecting.keySet().retainAll(SELECTING);
    }
    selecting.computeIfPresent(JDBC_URL, (name, url) -> JDBC_PASSWORD.matcher(url).replaceAll(""));
    return selecting.isEmpty()
        ? ""
        : UUID.nameUUIDFromBytes(selecting.toString().getBytes(UTF_8)).toString();
  }

  /** Whether queries cost money, by the bytes that they read. */
  public boolean isBilled() {
    return scheme.equals(BIGQUERY);
  }

  /** Whether one query might reach the tables of both. */
  public boolean isOneDatabaseWith(Endpoint other) {
    return shards.isEmpty()
        && other.shards.isEmpty()
        && (equals(other) || (scheme.equals(BIGQUERY) && other.scheme.equals(BIGQUERY)));
  }

  /** This endpoint with the parts of the login that are given replaced. */
  public Endpoint withLogin(@Nullable String newUser, @Nullable String newPassword) {
    return new Endpoint(
        scheme,
        host,
        port,
        database,
        newUser == null ? user : newUser,
        newPassword == null ? password : newPassword,
        options,
        List.of(),
        provided);
  }

  private static int port(Matcher parts) {
    return Integer.parseInt(requireNonNullElse(parts.group("port"), "0"));
  }

  /** A part of a URL without its percent-encoding. A plus or a lone percent sign stays. */
  public static String decode(String text) {
    return URLDecoder.decode(
        LONE_PERCENT.matcher(text).replaceAll("%25").replace("+", "%2B"), UTF_8);
  }

  @Override
  public String toString() {
    if (!shards.isEmpty()) {
      return servers().stream().map(Endpoint::toString).collect(joining(", "));
    }
    if (scheme.equals(JDBC)) {
      return String.join(":", JDBC, host, database);
    }
    if (host.isEmpty()) {
      return database.isEmpty() ? scheme + "://" : database;
    }
    return scheme
        + "://"
        + (user == null ? "" : user + "@")
        + host
        + (port == 0 ? "" : ":" + port)
        + "/"
        + database;
  }

  private record InTransit(Endpoint bare, @Nullable Secret password, Map<String, Secret> options)
      implements Serializable {
    @Serial
    private Object readResolve() {
      return new Endpoint(
          bare.scheme,
          bare.host,
          bare.port,
          bare.database,
          bare.user,
          password == null ? null : password.text(),
          Secret.revealed(options),
          List.of(),
          bare.provided);
    }
  }

  @Serial
  private Object writeReplace() {
    return password == null && options.isEmpty()
        ? this
        : new InTransit(
            new Endpoint(scheme, host, port, database, user, null, Map.of()).with(provided),
            password == null ? null : new Secret(password),
            Secret.ofValues(options));
  }
}
