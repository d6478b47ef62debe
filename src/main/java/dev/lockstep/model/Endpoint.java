package dev.lockstep.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a database is and how to log in. {@link #toString} leaves out the password and the options.
 *
 * @param port 0 for the store's default
 */
public record Endpoint(
    String scheme,
    String host,
    int port,
    String database,
    @Nullable String user,
    @Nullable String password,
    Map<String, String> options)
    implements Serializable {

  // The credentials run to the last @ that a host follows, so a password may hold @, / or #.
  private static final String START =
      "(?s)(?:jdbc:)?(?<scheme>[A-Za-z]+)(?:\\+\\w+)?://(?:(?<login>.*)@)?";
  private static final String SERVER = "(?<host>\\[[\\w:.%]+]|[\\w.-]+)(?::(?<port>\\d{1,5}))?";
  private static final String QUERY = "(?:\\?(?<query>.*))?";
  private static final Pattern URL =
      Pattern.compile(START + SERVER + "/(?<database>[^?@/]+)" + QUERY);
  private static final Pattern LONE_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");

  /** Reads a URL. The error never repeats the text, which may hold a password. */
  public static Endpoint parse(String url) {
    Matcher parts = URL.matcher(url.strip());
    if (!parts.matches() || port(parts) > 65_535) {
      throw new LockstepException(
          "not a database URL. Write it as postgresql://user:password@host:port/database");
    }
    Map<String, String> options = new LinkedHashMap<>();
    for (String option : requireNonNullElse(parts.group("query"), "").split("&", -1)) {
      String[] pair = option.split("=", 2);
      if (!option.isEmpty()) {
        options.put(decode(pair[0]), pair.length == 2 ? decode(pair[1]) : "true");
      }
    }
    String user = options.remove("user");
    String password = options.remove("password");
    if (parts.group("login") != null) {
      String[] login = parts.group("login").split(":", 2);
      user = decode(login[0]);
      password = login.length == 2 ? decode(login[1]) : password;
    }
    return new Endpoint(
        parts.group("scheme").toLowerCase(Locale.ROOT),
        parts.group("host"),
        port(parts),
        decode(parts.group("database")),
        user,
        password,
        options);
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
        options);
  }

  private static int port(Matcher parts) {
    return Integer.parseInt(requireNonNullElse(parts.group("port"), "0"));
  }

  private static String decode(String text) {
    return URLDecoder.decode(
        LONE_PERCENT.matcher(text).replaceAll("%25").replace("+", "%2B"), UTF_8);
  }

  @Override
  public String toString() {
    return scheme
        + "://"
        + (user == null ? "" : user + "@")
        + host
        + (port == 0 ? "" : ":" + port)
        + "/"
        + database;
  }
}
