package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.ByteSizes;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Secret;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.SweepWindow;
import dev.lockstep.model.spec.TableSpec;
import dev.lockstep.model.spec.Transforms;
import java.io.ByteArrayInputStream;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.charset.CharacterCodingException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** Reads a config file. Every key and every default is here. */
public final class ConfigFile {
  private ConfigFile() {}

  public static Config read(Path file, UnaryOperator<@Nullable String> environment) {
    boolean isTemplate = file.toString().matches("(?is).*\\.j2\\.ya?ml");
    if (isTemplate && ConfigFile.class.getResource("/com/hubspot/jinjava/Jinjava.class") == null) {
      throw new LockstepException(
          "migbq's templates need a library that is not installed. Add it with: lockstep drivers"
              + " add bigquery");
    }
    Node root =
        isTemplate
            ? YamlParser.parse(
                file,
                new ByteArrayInputStream(JinjaTemplate.render(file, environment).getBytes(UTF_8)))
            : YamlParser.read(file);
    ConfigNode plain = new ConfigNode(file, EnvironmentSubstitution.NONE, "", root);
    if (MigbqFile.isOne(plain)) {
      return MigbqFile.read(plain);
    }
    ConfigNode.Section top =
        new ConfigNode(file, new EnvironmentSubstitution(environment), "", root)
            .section(
                "name",
                "source",
                "target",
                "tables",
                "rounds",
                "sweep",
                "state-dir",
                "values",
                "heartbeat",
                "pipeline",
                "kafka",
                "bigquery",
                "billing",
                "ledger",
                "retention",
                "webhook",
                "max-wal",
                "allow-empty-tables",
                "accept");
    Config.Loading loading = top.get("bigquery").map(section -> loading(section, top)).orElse(null);
    Path stateDirectory =
        file.toAbsolutePath()
            .resolveSibling(top.get("state-dir").map(ConfigNode::text).orElse("state"))
            .normalize();
    String name = name(top.require("name"));
    Endpoint source = side(top.require("source"));
    Endpoint target =
        loading != null && top.get("target").isEmpty()
            ? loading.dataset()
            : side(top.require("target"));
    return new Config(
        name,
        source,
        target,
        sidesWith(top, "stream", false),
        source.isRedis() || target.isRedis()
            ? TableSettings.databases(top, source, target)
            : TableSettings.tables(top.require("tables")),
        rounds(optional(top, "rounds", "grace", "confirm", "max-lag", "max-open")),
        sweep(
            optional(
                top,
                "sweep",
                "every",
                "unstreamed-every",
                "fingerprint",
                "max-rows-per-second",
                "max-load",
                "window")),
        stateDirectory.toString(),
        top.get("values").map(ConfigNode::flag).orElse(true),
        top.get("heartbeat").map(ConfigNode::text).orElse(null),
        top.get("pipeline")
            .map(pipeline -> PipelineSettings.read(pipeline, top))
            .orElse(Config.Pipeline.UNKNOWN),
        top.get("kafka")
            .map(kafka -> kafka(kafka.section("bootstrap-servers", "topic", "properties")))
            .orElse(null),
        billing(optional(top, "billing", "bytes-per-day", "rounds-every", "sweep-every")),
        loading,
        new Config.Operations(
            top.get("ledger").map(ledger -> ledger(ledger, source)).orElse(null),
            top.get("retention")
                .map(ConfigFile::retention)
                .orElse(Config.Operations.DEFAULT.retention()),
            top.get("webhook").map(ConfigFile::webhook).orElse(null)),
        new Config.Safeguards(
            top.get("max-wal")
                .map(ConfigFile::maxWal)
                .orElse(Config.Safeguards.DEFAULT.maxWalBytes()),
            top.get("allow-empty-tables").map(ConfigNode::flag).orElse(false),
            sidesWith(top, "trust-log", true),
            top.get("accept").stream()
                .flatMap(list -> list.items().stream())
                .map(ConfigFile::differenceName)
                .toList()));
  }

  private static String differenceName(ConfigNode setting) {
    if (setting.isMap() || !setting.text().strip().matches("(?s)\\S+\\s.*")) {
      throw setting.error(
          "name a difference as schema prints it, up to its colon, as in 'index public.orders"
              + " orders_note_idx'");
    }
    return setting.text();
  }

  private static long maxWal(ConfigNode setting) {
    long bytes = setting.parsed(setting.text(), ByteSizes::parse);
    if (bytes < 1_000_000) {
      throw setting.error("give at least 1MB, with its unit");
    }
    return bytes;
  }

  private static Endpoint ledger(ConfigNode setting, Endpoint source) {
    Endpoint ledger = endpoint(setting);
    if (!ledger.isPostgres()) {
      throw setting.error(
          "give a postgresql:// URL, or take it out to keep the ledger in state-dir");
    }
    if (source.servers().stream()
        .anyMatch(
            server ->
                server.isPostgres()
                    && ledger.host().equals(server.host())
                    && ledger.port() == server.port()
                    && ledger.database().equals(server.database()))) {
      throw setting.error(
          "in the source, its tables could join a publication and stop replication. Give it a"
              + " database of its own");
    }
    return ledger;
  }

  private static Duration retention(ConfigNode setting) {
    if (setting.duration().toMillis() < 1000) {
      throw setting.error("give at least 1s");
    }
    return setting.duration();
  }

  private static Config.Webhook webhook(ConfigNode setting) {
    ConfigNode.Section section =
        setting.isMap()
            ? setting.section("url", "unknown-after")
            : new ConfigNode.Section(setting, Map.of("url", setting));
    String url = section.require("url").text().strip();
    try {
      HttpRequest.newBuilder(URI.create(url));
    } catch (IllegalArgumentException invalid) {
      // Its message repeats the URL, which is a secret.
      throw section.require("url").error("not a URL. Write it as https://host/path");
    }
    return new Config.Webhook(
        new Secret(url),
        section.get("unknown-after").map(ConfigNode::duration).orElse(Duration.ofMinutes(1)));
  }

  static LockstepException unreadable(Path file, String language, Exception failure) {
    if (failure instanceof NoSuchFileException) {
      return new LockstepException("there is no config file " + file + ". Check the path", failure);
    }
    boolean encoding =
        failure instanceof CharacterCodingException
            || failure.getCause() instanceof CharacterCodingException;
    return new LockstepException(
        "cannot read %s (%s). It must be a %s file, saved as UTF-8"
            .formatted(file, encoding ? "it is not UTF-8" : failure.getMessage(), language),
        failure);
  }

  private static ConfigNode.Section optional(ConfigNode.Section top, String name, String... known) {
    return top.get(name)
        .map(setting -> setting.section(known))
        .orElse(new ConfigNode.Section(top.whole(), Map.of()));
  }

  private static String name(ConfigNode setting) {
    if (!setting.text().matches("[A-Za-z0-9][A-Za-z0-9_-]{0,39}")) {
      throw setting.error("it names replication slots, so use up to 40 letters, digits, - and _");
    }
    return setting.text();
  }

  /**
   * The sides that give a flag this value. On a side with several servers, it is true only if it is
   * so on all.
   */
  private static Set<Side> sidesWith(ConfigNode.Section top, String flag, boolean value) {
    Predicate<ConfigNode> given =
        server ->
            server.isMap()
                && new ConfigNode.Section(server, server.entries())
                    .get(flag)
                    .filter(setting -> setting.flag() == value)
                    .isPresent();
    return Stream.of(Side.values())
        .filter(
            side ->
                top.get(side.toString())
                    .map(ConfigNode::items)
                    .filter(
                        servers ->
                            value
                                ? servers.stream().allMatch(given)
                                : servers.stream().anyMatch(given))
                    .isPresent())
        .collect(toSet());
  }

  private static Endpoint side(ConfigNode setting) {
    List<Endpoint.Server> servers = new ArrayList<>();
    for (ConfigNode server : setting.items()) {
      Optional<ConfigNode> name =
          server.isMap()
              ? new ConfigNode.Section(server, server.entries()).get("name")
              : Optional.empty();
      servers.add(
          new Endpoint.Server(
              name.map(ConfigNode::text).orElse(Integer.toString(servers.size() + 1)),
              endpoint(server)));
    }
    if (servers.isEmpty()) {
      throw setting.error("the list is empty. Give a URL");
    }
    return setting.parsed("", unused -> Endpoint.ofServers(servers));
  }

  private static Endpoint url(ConfigNode setting) {
    return setting.parsed(
        setting.url(),
        text -> Endpoint.parse(text, setting.file().toAbsolutePath().resolveSibling("")));
  }

  private static Endpoint endpoint(ConfigNode setting) {
    if (!setting.isMap()) {
      return url(setting);
    }
    ConfigNode.Section side =
        setting.section(
            "url",
            "user",
            "password",
            "password-file",
            "stream",
            "trust-log",
            "name",
            "publication",
            "slot");
    Endpoint endpoint =
        url(side.require("url"))
            .withLogin(
                side.get("user").map(ConfigNode::text).orElse(null),
                side.get("password").map(ConfigNode::text).orElse(null));
    if (side.get("password-file").isPresent() && endpoint.password() != null) {
      throw side.require("password-file").error("a password is given too. Keep one");
    } else if (side.get("publication").isPresent() && !endpoint.isPostgres()) {
      throw side.require("publication").error("only PostgreSQL has publications. Take it out");
    } else if (side.get("slot").isPresent() && side.get("publication").isEmpty()) {
      throw side.require("slot")
          .error("a slot can read only a publication that is older than it. Add publication");
    }
    return endpoint.with(
        new Endpoint.Provided(
            side.get("password-file")
                .map(
                    path ->
                        path.file().toAbsolutePath().resolveSibling(path.text().strip()).toString())
                .orElse(endpoint.provided().passwordFile()),
            side.get("publication").map(name -> name.text().strip()).orElse(null),
            side.get("slot").map(ConfigFile::slotName).orElse(null)));
  }

  private static String slotName(ConfigNode setting) {
    if (!setting.text().strip().matches("[a-z0-9_]{1,63}")) {
      throw setting.error("a slot's name has up to 63 lower-case letters, digits and _");
    }
    return setting.text().strip();
  }

  static Config.RoundSettings rounds(ConfigNode.Section rounds) {
    return new Config.RoundSettings(
        rounds.get("grace").map(ConfigNode::duration).orElse(Duration.ofSeconds(2)),
        rounds.get("confirm").map(ConfigNode::count).orElse(2),
        rounds.get("max-lag").map(ConfigFile::maxLag).orElse(Duration.ofMinutes(1)),
        rounds.get("max-open").map(ConfigNode::count).orElse(100_000));
  }

  static Duration maxLag(ConfigNode setting) {
    if (setting.duration().toMillis() < 1000) {
      throw setting.error("barriers are checked twice a second, so give at least 1s");
    }
    return setting.duration();
  }

  static Config.SweepSettings sweep(ConfigNode.Section sweep) {
    return new Config.SweepSettings(
        sweep.get("every").map(ConfigNode::duration).orElse(Duration.ofHours(6)),
        sweep.get("unstreamed-every").map(ConfigNode::duration).orElse(Duration.ofMinutes(1)),
        sweep.get("fingerprint").map(ConfigFile::fingerprint).orElse(null),
        sweep.get("max-rows-per-second").map(cap -> (long) cap.count()).orElse(Long.MAX_VALUE),
        sweep.get("max-load").map(SweepLimits::maxLoad).orElse(MaxLoad.DEFAULT),
        sweep.get("window").map(SweepLimits::window).orElse(SweepWindow.ALWAYS));
  }

  private static @Nullable Fingerprint fingerprint(ConfigNode setting) {
    return switch (setting.text().toLowerCase(Locale.ROOT)) {
      case "auto" -> null;
      case "native" -> Fingerprint.NATIVE;
      case "portable" -> Fingerprint.PORTABLE;
      case "streamed" -> Fingerprint.STREAMED;
      default ->
          throw setting.error("'" + setting.text() + "' is not auto, native, portable or streamed");
    };
  }

  static Config.Kafka kafka(ConfigNode.Section kafka) {
    Map<String, String> properties = new LinkedHashMap<>();
    kafka
        .get("properties")
        .ifPresent(
            given -> given.entries().forEach((name, value) -> properties.put(name, value.text())));
    return new Config.Kafka(
        kafka.require("bootstrap-servers").items().stream()
            .map(ConfigNode::text)
            .collect(joining(",")),
        kafka.get("topic").map(ConfigNode::text).orElse("lockstep.findings"),
        properties);
  }

  static Config.Billing billing(ConfigNode.Section billing) {
    return new Config.Billing(
        billing
            .get("bytes-per-day")
            .map(size -> size.parsed(size.text(), ByteSizes::parse))
            .orElse(100L << 30),
        billing.get("rounds-every").map(ConfigNode::duration).orElse(Duration.ofMinutes(5)),
        billing.get("sweep-every").map(ConfigNode::duration).orElse(Duration.ofHours(6)));
  }

  private static Config.Loading loading(ConfigNode setting, ConfigNode.Section top) {
    ConfigNode.Section section =
        setting.section(
            "project",
            "dataset",
            "endpoint",
            "credentials",
            "timeout",
            "tables",
            "batch-size",
            "every",
            "repair");
    if (Stream.of("source", "target")
        .flatMap(side -> top.get(side).stream())
        .anyMatch(ConfigNode::isList)) {
      throw setting.error(
          "a load takes one source and one target, and no list. Give it a config of its own");
    } else if (endpoint(top.require("source")).isBilled()) {
      throw setting.error("BigQuery cannot be the source of a load. Copy the table there instead");
    }
    Optional<ConfigNode> own = section.get("tables");
    // What the main list says of the target's names is not about the loaded copy.
    boolean otherNames = own.isEmpty() && top.get("target").isPresent();
    return new Config.Loading(
        dataset(section),
        TableSettings.tables(own.orElseGet(() -> top.require("tables"))).stream()
            .map(
                table -> {
                  Scope scope = table.scope();
                  if (scope.transforms().hasQuery()
                      || (!otherNames && !scope.transforms().equals(Transforms.NONE))) {
                    throw own.orElse(setting)
                        .error(
                            table.source()
                                + " would be loaded as it is stored, with no query, expect,"
                                + " latest-by or age. List the tables to load under"
                                + " bigquery.tables, without those");
                  }
                  return new TableSpec(
                      table.source(),
                      otherNames ? null : table.target(),
                      new Scope(
                              scope.key(),
                              scope.ignore(),
                              scope.columns(),
                              otherNames ? Map.of() : scope.renames(),
                              false,
                              scope.sourceFilter(),
                              Filter.NONE)
                          .allowing(scope.leeway()));
                })
            .toList(),
        section.get("batch-size").map(ConfigNode::count).orElse(Config.Loading.BATCH_ROWS),
        section.get("every").map(ConfigNode::duration).orElse(Config.Loading.EVERY),
        section.get("repair").map(ConfigNode::flag).orElse(false),
        null);
  }

  static Endpoint dataset(ConfigNode.Section section) {
    Map<String, String> options = new LinkedHashMap<>();
    section.get("endpoint").ifPresent(endpoint -> options.put("endpoint", endpoint.text()));
    section
        .get("timeout")
        .ifPresent(
            timeout -> options.put("timeout", Long.toString(timeout.duration().toSeconds())));
    section
        .get("credentials")
        .ifPresent(
            path ->
                options.put(
                    "credentials_path",
                    path.file().toAbsolutePath().resolveSibling(path.text()).toString()));
    return new Endpoint(
        Endpoint.BIGQUERY,
        section.require("project").text().strip(),
        0,
        section.require("dataset").text().strip(),
        null,
        null,
        options);
  }
}
