package dev.lockstep.connector.redis;

import org.apache.commons.lang3.StringUtils;

/** A node's {@code notify-keyspace-events}. */
record NotifySetting(String flags) {
  static final String NAME = "notify-keyspace-events";

  /** The classes of event that every version has. */
  private static final String CLASSES = "g$lshzxet";

  static NotifySetting of(NodeConnection link) {
    return new NotifySetting(
        String.valueOf(
            RedisCall.pairs(link.ask("CONFIG", "GET", NAME).reply()).getOrDefault(NAME, "")));
  }

  boolean isEnough() {
    return StringUtils.containsAny(flags, "KE")
        && (flags.contains("A") || StringUtils.containsOnly(CLASSES, flags));
  }

  /** Keeps what the server's other listeners have asked for. */
  String command() {
    return "CONFIG SET %s '%s%s%s'"
        .formatted(
            NAME,
            flags,
            StringUtils.containsAny(flags, "KE") ? "" : "E",
            flags.contains("A") ? "" : "A");
  }

  /** Whether the key is the message, and not part of the channel's name. */
  boolean byEvent() {
    return flags.contains("E");
  }

  String pattern(int database) {
    return "__key%s@%s__:*".formatted(byEvent() ? "event" : "space", database);
  }
}
