package dev.lockstep.config;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Secret;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Reads the {@code pipeline} section of a config file. */
final class PipelineSettings {
  private static final int MAX_LANES = 1024;

  /** The login runs to the last @, so a password may hold one. */
  private static final Pattern URL =
      Pattern.compile(
          "(?is)(?<scheme>https?://)(?:(?<user>[^:]*?)(?::(?<password>.*))?@)?(?<rest>[^@?#]+?)/*");

  private PipelineSettings() {}

  static Config.Pipeline read(ConfigNode setting, ConfigNode.Section top) {
    ConfigNode.Section pipeline =
        setting.section(
            "connect",
            "source",
            "sink",
            "kafka",
            "position-query",
            "max-delay",
            "ordered",
            "lanes");
    List<String> barriers =
        Stream.of("connect", "position-query", "max-delay")
            .filter(key -> pipeline.get(key).isPresent())
            .toList();
    if (barriers.size() > 1) {
      throw pipeline
          .require(barriers.get(1))
          .error("it does not go with " + barriers.get(0) + ". Keep one");
    }
    for (String key : List.of("source", "sink", "kafka")) {
      if (pipeline.get(key).isPresent() && pipeline.get("connect").isEmpty()) {
        throw pipeline.require(key).error("it needs connect, the URL of Kafka Connect's REST API");
      }
    }
    boolean ordered = pipeline.get("ordered").map(ConfigNode::flag).orElse(false);
    if (ordered && top.get("heartbeat").isEmpty()) {
      throw pipeline
          .require("ordered")
          .error("it makes a heartbeat exact, and the config has none. Add heartbeat");
    }
    return new Config.Pipeline(
        pipeline.get("lanes").map(PipelineSettings::lanes).orElse(Config.Pipeline.UNKNOWN.lanes()),
        ordered,
        pipeline.get("max-delay").map(ConfigFile::maxLag).orElse(null),
        pipeline
            .get("position-query")
            .map(query -> StringUtils.stripEnd(query.text(), "; \t\r\n"))
            .orElse(null),
        pipeline.get("connect").map(connect -> connect(connect, pipeline, top)).orElse(null));
  }

  private static int lanes(ConfigNode setting) {
    if (setting.count() > MAX_LANES) {
      throw setting.error("give at most " + MAX_LANES);
    }
    return setting.count();
  }

  private static Config.Connect connect(
      ConfigNode setting, ConfigNode.Section pipeline, ConfigNode.Section top) {
    ConfigNode.Section connect =
        setting.isMap()
            ? setting.section("url", "user", "password")
            : new ConfigNode.Section(setting, Map.of("url", setting));
    Matcher url = URL.matcher(connect.require("url").url().strip());
    if (!url.matches() || !isAddress(url.group("scheme") + url.group("rest"))) {
      throw connect.require("url").error("not a URL. Write it as http://host:8083");
    }
    ConfigNode.Section brokers =
        pipeline
            .get("kafka")
            .map(own -> own.section("bootstrap-servers", "properties"))
            .or(() -> top.get("kafka").map(ConfigNode::anyEntries))
            .orElseThrow(
                () ->
                    setting.error(
                        "Lockstep must also reach Connect's brokers. Add kafka: {bootstrap-servers:"
                            + " HOST:PORT} under pipeline"));
    return new Config.Connect(
        url.group("scheme") + url.group("rest"),
        login(connect, url, "user").orElse(null),
        login(connect, url, "password").map(Secret::new).orElse(null),
        pipeline.require("source").text().strip(),
        pipeline.require("sink").text().strip(),
        ConfigFile.kafka(brokers));
  }

  private static boolean isAddress(String url) {
    try {
      return new URI(url).getHost() != null;
    } catch (URISyntaxException invalid) {
      return false;
    }
  }

  private static Optional<String> login(ConfigNode.Section connect, Matcher url, String part) {
    return connect
        .get(part)
        .map(ConfigNode::text)
        .or(() -> Optional.ofNullable(url.group(part)).map(Endpoint::decode));
  }
}
