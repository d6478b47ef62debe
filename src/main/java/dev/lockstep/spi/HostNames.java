package dev.lockstep.spi;

import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.stream.Stream;

/** Tells hosts apart, for a server that will not say who it is. */
public final class HostNames {
  private HostNames() {}

  /** One text for all the names of a host that resolve alike. */
  public static String resolved(String host) {
    try {
      return Stream.of(InetAddress.getAllByName(host))
          .map(address -> address.isLoopbackAddress() ? "loopback" : address.getHostAddress())
          .sorted()
          .distinct()
          .collect(joining(","));
    } catch (UnknownHostException notAHost) {
      // It may be the name of an account, which the driver completes.
      return host.toLowerCase(Locale.ROOT);
    }
  }
}
