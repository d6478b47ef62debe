package dev.lockstep.connector.redis;

import dev.lockstep.model.LockstepException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/** Where one node listens. */
record NodeAddress(String host, int port) implements Comparable<NodeAddress> {
  /** Reads {@code host:port}. A node that gives no host means the one at which it was reached. */
  static NodeAddress parse(String text, String defaultHost) {
    int colon = text.lastIndexOf(':');
    String host = StringUtils.strip(text.substring(0, Math.max(0, colon)), "[]");
    int port = NumberUtils.toInt(text.substring(colon + 1), -1);
    if (colon < 0 || port < 0 || port > 65_535) {
      throw new LockstepException("an address of Redis is written as host:port");
    }
    return new NodeAddress(host.isEmpty() ? defaultHost : host, port);
  }

  @Override
  public int compareTo(NodeAddress other) {
    return toString().compareTo(other.toString());
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
