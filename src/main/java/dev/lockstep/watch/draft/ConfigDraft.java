package dev.lockstep.watch.draft;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.lockstep.config.RedisTables;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.replication.Barrier;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Drafts a commented config from two databases' catalogs. It holds no secret, and leaves out no
 * difference.
 */
public final class ConfigDraft {
  private static final Pattern SECRET_OPTION =
      Pattern.compile(
          "(?i)pass|pwd|secret|token|key(?!retrieval)|auth|jwt|header|credentials(?!_path)|^options$");

  private static final String SQLITE = "jdbc:sqlite:";

  private final Stores stores;
  private final YamlLines yaml = new YamlLines();

  private ConfigDraft(Stores stores) {
    this.stores = stores;
  }

  /** {@code schema} is the file that editors check it against. */
  public static List<String> of(Endpoint source, Endpoint target, Stores stores, Path schema) {
    ConfigDraft draft = new ConfigDraft(stores);
    YamlLines yaml = draft.yaml;
    yaml.comment("", "yaml-language-server: $schema=" + schema.toUri());
    yaml.comment("", "Save this, read it through, and then run lockstep doctor on it.");
    String name =
        StringUtils.strip(
            FilenameUtils.getBaseName(source.database().replace("\0", ""))
                .replaceAll("[^A-Za-z0-9_]+", "-"),
            "-_");
    yaml.add(
        "name: "
            + YamlLines.text(StringUtils.left(name.matches("\\d*") ? source.scheme() : name, 40)));
    draft.side(Side.SOURCE, source);
    draft.side(Side.TARGET, target);
    if (source.isRedis() || target.isRedis()) {
      RedisTables.requireBoth(source, target);
      stores.source().tables();
      stores.target().tables();
    } else {
      TablesDraft tables = new TablesDraft(stores, yaml);
      draft.replication(tables.write(), tables.pipelines(), tables.heartbeat());
    }
    yaml.add("");
    yaml.comment("", "To send findings to Kafka, and changes of verdict to a chat:");
    yaml.comment("", "kafka: {bootstrap-servers: \"kafka:9092\"}");
    yaml.comment("", "webhook: ${WEBHOOK_URL}");
    return yaml.lines;
  }

  private void side(Side side, Endpoint endpoint) {
    yaml.add(side + ":");
    yaml.add("  url: " + YamlLines.quoted(url(side, endpoint)));
    if (endpoint.user() != null) {
      yaml.add("  user: " + YamlLines.text(endpoint.user()));
    }
    String file = endpoint.provided().passwordFile();
    if (file != null) {
      yaml.add("  password-file: " + YamlLines.text(file));
    } else if (endpoint.password() != null) {
      yaml.add("  password: " + variable(side, "password"));
    } else if (endpoint.user() != null) {
      yaml.comment("  ", "password: " + variable(side, "password"));
    }
  }

  private static String url(Side side, Endpoint endpoint) {
    if (endpoint.scheme().equals(Endpoint.JDBC)) {
      // Each driver has its own place for a password.
      String whole = requireNonNull(endpoint.options().get(Endpoint.JDBC_URL));
      if (!whole.matches("[^@?;=]*")) {
        return variable(side, "url");
      }
      // The draft may be used from any folder.
      String file = Strings.CS.removeStart(whole, SQLITE);
      return YamlLines.literal(
          file.contains(":") ? whole : SQLITE + Path.of(file).toAbsolutePath());
    }
    String options =
        endpoint.options().entrySet().stream()
            .map(
                option ->
                    encoded(option.getKey())
                        + "="
                        + (SECRET_OPTION.matcher(option.getKey()).find()
                            ? variable(side, option.getKey())
                            : encoded(option.getValue())))
            .collect(joining("&"));
    return endpoint.scheme()
        + "://"
        + endpoint.host()
        + (endpoint.port() == 0 ? "" : ":" + endpoint.port())
        + "/"
        + encoded(endpoint.database())
        + (options.isEmpty() ? "" : "?" + options);
  }

  private static String encoded(String part) {
    return URLEncoder.encode(part, UTF_8).replace("+", "%20").replace("%2F", "/");
  }

  private static String variable(Side side, String what) {
    return "${" + (side + "_" + what).replaceAll("\\W", "_").toUpperCase(Locale.ROOT) + "}";
  }

  private void replication(
      List<TablePair> pairs, Set<String> pipelines, @Nullable String heartbeat) {
    yaml.add("");
    Map<TableName, Barrier.Progress> carried = Map.of();
    try {
      carried = stores.barrier().progress(pairs);
    } catch (LockstepException unreadable) {
      yaml.comment("", "The engine's replication could not be read: " + unreadable.getMessage());
    }
    carried.values().stream()
        .collect(groupingBy(Barrier.Progress::via, TreeMap::new, counting()))
        .forEach(
            (via, tables) ->
                yaml.comment(
                    "",
                    "Replication: %s carries %d of the %d tables. It needs no setting."
                        .formatted(via, tables, pairs.size())));
    if (heartbeat != null) {
      yaml.add("heartbeat: " + YamlLines.text(heartbeat));
    }
    if (carried.size() < pairs.size()) {
      yaml.comment(
          "",
          "No replication of the engine's own carries %d of the %d tables.%s"
              .formatted(
                  pairs.size() - carried.size(),
                  pairs.size(),
                  pipelines.isEmpty()
                      ? ""
                      : " The columns suggest " + String.join(" and ", pipelines) + "."));
      yaml.comment(
          "",
          "A watch works without more, but can be quicker and surer with one of these"
              + " (docs/pipelines.md):");
      yaml.comment(
          "",
          "pipeline: {connect: \"http://connect:8083\", source: SOURCE_CONNECTOR, sink:"
              + " SINK_CONNECTOR}");
      yaml.comment("", "pipeline: {max-delay: 2h}   # for a job that runs in batches");
    }
  }
}
