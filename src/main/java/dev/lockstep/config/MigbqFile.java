package dev.lockstep.config;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads a config file of migbq's, as migbq does: keys that it has no use for are passed over, the
 * last of two wins, and {@code ${NAME}} is plain text.
 */
final class MigbqFile {
  private static final Map<String, String> SCHEMES = Map.of("pgsql", "postgresql");

  /** SQL Server's driver checks the server's certificate, which migbq's did not. */
  private static final String TRUST = "trustServerCertificate";

  private MigbqFile() {}

  static boolean isOne(ConfigNode top) {
    return top.isMap() && top.anyEntries().get("in").isPresent();
  }

  static Config read(ConfigNode file) {
    ConfigNode.Section top = file.anyEntries();
    ConfigNode.Section in = top.require("in").anyEntries();
    ConfigNode.Section out = top.require("out").anyEntries();
    ConfigNode.Section meta =
        top.get("meta").map(ConfigNode::anyEntries).orElse(new ConfigNode.Section(file, Map.of()));
    Endpoint source = database(in);
    Endpoint dataset = ConfigFile.dataset(out);
    List<TableSpec> tables =
        in.require("tables").items().stream()
            .map(table -> new TableSpec(table.text(), null, Scope.WHOLE))
            .toList();
    Config.Migbq progress =
        new Config.Migbq(
            Stream.of("type", "host", "user").allMatch(key -> meta.get(key).isPresent())
                ? database(meta)
                : source,
            meta.get("table").map(ConfigNode::text).orElse("migrationmetadata"),
            meta.get("log_table").map(ConfigNode::text).orElse("migrationmetadatalog"));
    ConfigNode.Section none = new ConfigNode.Section(file, Map.of());
    return new Config(
        "migbq",
        source,
        dataset,
        Set.of(),
        tables,
        ConfigFile.rounds(none),
        ConfigFile.sweep(none),
        file.file().toAbsolutePath().resolveSibling("lockstep-state").normalize().toString(),
        true,
        null,
        Config.Pipeline.UNKNOWN,
        null,
        ConfigFile.billing(none),
        new Config.Loading(
            dataset,
            tables,
            in.get("batch_size").map(ConfigNode::count).orElse(Config.Loading.BATCH_ROWS),
            Config.Loading.EVERY,
            false,
            progress),
        Config.Operations.DEFAULT,
        Config.Safeguards.DEFAULT);
  }

  private static Endpoint database(ConfigNode.Section section) {
    String type = section.require("type").text().strip().toLowerCase(Locale.ROOT);
    return new Endpoint(
        SCHEMES.getOrDefault(type, type),
        section.require("host").text().strip(),
        section.get("port").map(ConfigNode::count).orElse(0),
        section.require("database").text(),
        section.get("user").map(ConfigNode::text).orElse(null),
        section.get("password").map(ConfigNode::text).orElse(null),
        section
            .get(TRUST)
            .map(trust -> Map.of(TRUST, Boolean.toString(trust.flag())))
            .orElse(Map.of()));
  }
}
