package dev.lockstep.cli.compat;

import dev.lockstep.config.RedisTables;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import picocli.CommandLine.Option;

/** redis-full-check's flags for the two deployments, and for which of their keys count. */
public final class RedisFullCheckSides {
  private static final Pattern ROLE =
      Pattern.compile("(?s)(?:(?:(?<name>[\\w.-]*):)?(?<role>master|slave)@)?(?<nodes>[^@]*)");

  @Option(
      names = {"-s", "--source"},
      required = true,
      paramLabel = "ADDRESS",
      description =
          "host:port of a server, a sentinel or any node of a cluster, or a redis:// URL. With"
              + " slave@ before it, replicas are read.")
  String source = "";

  @Option(
      names = {"-t", "--target"},
      required = true,
      paramLabel = "ADDRESS",
      description = "The same for the target.")
  String target = "";

  @Option(
      names = {"-p", "--sourcepassword"},
      paramLabel = "LOGIN",
      description = "The source's password, or user:password.")
  String sourceLogin = "";

  @Option(
      names = {"-a", "--targetpassword"},
      paramLabel = "LOGIN",
      description = "The same for the target.")
  String targetLogin = "";

  @Option(
      names = "--sourceauthtype",
      paramLabel = "COMMAND",
      description = "auth (the default) or adminauth.")
  String sourceAuth = "auth";

  @Option(
      names = "--targetauthtype",
      paramLabel = "COMMAND",
      description = "The same for the target.")
  String targetAuth = "auth";

  @Option(
      names = "--sourcedbtype",
      paramLabel = "N",
      description = "0 or 1. Lockstep finds out by itself whether it is a cluster.")
  int sourceType;

  @Option(names = "--targetdbtype", paramLabel = "N", description = "The same for the target.")
  int targetType;

  @Option(
      names = "--sourcedbfilterlist",
      paramLabel = "LIST",
      description = "The databases to compare, as in '0;5' (default: all).")
  String sourceDatabases = "-1";

  @Option(
      names = "--targetdbfilterlist",
      paramLabel = "LIST",
      description = "The target's databases for those, in the same order.")
  String targetDatabases = "-1";

  @Option(
      names = {"-f", "--filterlist"},
      paramLabel = "LIST",
      description = "The keys to compare, as in 'abc*|efg'. A final * makes a prefix.")
  String keys = "";

  public Endpoint endpoint(Side side) {
    boolean own = side == Side.SOURCE;
    int type = own ? sourceType : targetType;
    if (type != 0 && type != 1) {
      throw new LockstepException(
          "--%sdbtype must be 0 or 1. The clouds' proxies are not supported: give a node behind one"
              .formatted(side));
    }
    Map<String, String> options = new TreeMap<>(Map.of("auth", own ? sourceAuth : targetAuth));
    String written = (own ? source : target).strip();
    Endpoint endpoint =
        Endpoint.parse(
            written.contains("://") ? written : "redis://" + firstNode(side, written, options));
    if (!endpoint.isRedis()) {
      throw new LockstepException(
          "the "
              + side
              + "'s URL must begin with redis:// or rediss://. For tables, use lockstep diff");
    }
    options.putAll(endpoint.options());
    String[] login = (own ? sourceLogin : targetLogin).split(":", 2);
    return endpoint
        .at(endpoint.host(), endpoint.port(), endpoint.database(), options)
        .withLogin(
            login.length == 2 && !login[0].isEmpty() ? login[0] : null,
            login[login.length - 1].isEmpty() ? null : login[login.length - 1]);
  }

  /** Puts the rest of an address among the options. */
  private static String firstNode(Side side, String written, Map<String, String> options) {
    Matcher parts = ROLE.matcher(written);
    List<String> nodes =
        parts.matches()
            ? Stream.of(parts.group("nodes").split(";"))
                .map(String::strip)
                .filter(node -> !node.isEmpty())
                .toList()
            : List.of();
    if (nodes.isEmpty()
        || !nodes.stream().allMatch(node -> node.matches("(\\[[\\w:.%]+]|[\\w.-]+)(:\\d{1,5})?"))) {
      throw new LockstepException(
          "the "
              + side
              + " is not an address. Write host:port, several joined by ';', or a redis:// URL");
    }
    Stream.ofNullable(parts.group("role"))
        .forEach(role -> options.put("role", role.equals("master") ? "primary" : "replica"));
    Stream.ofNullable(StringUtils.trimToNull(parts.group("name")))
        .forEach(name -> options.put("master", name));
    if (nodes.size() > 1) {
      options.put("seeds", String.join(",", nodes.subList(1, nodes.size())));
    }
    return nodes.get(0);
  }

  /** Two lists of the same databases pair each with its namesake, and others pair by position. */
  public List<TableSpec> tables(Endpoint from, Endpoint to) {
    Filter filter = new Filter(keys.isEmpty() ? null : keys, null);
    Scope scope = Scope.WHOLE.filtered(filter, filter);
    List<String> own = databases(sourceDatabases);
    List<String> other = databases(targetDatabases);
    boolean mapped =
        !own.isEmpty() && !other.isEmpty() && !Set.copyOf(own).equals(Set.copyOf(other));
    if (mapped && own.size() != other.size()) {
      throw new LockstepException(
          "the two lists of databases are paired in order, so they must be of one length");
    }
    List<String> listed =
        !own.isEmpty() ? own : other.isEmpty() || !from.database().isEmpty() ? List.of("*") : other;
    if (own.isEmpty() && !from.database().isEmpty() && other.size() > 1) {
      throw new LockstepException(
          "the source's URL names one database, so --targetdbfilterlist must too");
    }
    return RedisTables.of(
        from,
        to,
        IntStream.range(0, listed.size())
            .mapToObj(
                i ->
                    new TableSpec(
                        listed.get(i),
                        mapped || (own.isEmpty() && !other.isEmpty()) ? other.get(i) : null,
                        scope))
            .toList());
  }

  private static List<String> databases(String list) {
    return list.strip().equals("-1")
        ? List.of()
        : Stream.of(StringUtils.split(list, ";, ")).map(RedisTables::name).toList();
  }
}
