package dev.lockstep.watch.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import dev.lockstep.model.LockstepException;
import java.net.InetAddress;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Decides who is answered. The page shows rows, so neither a network nor another site may be. */
final class AccessGuard {
  private static final int MIN_TOKEN = 16;
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?");

  private final @Nullable String token;

  AccessGuard(InetAddress address, @Nullable String token) {
    this.token = StringUtils.stripToNull(token);
    if (this.token == null ? !address.isLoopbackAddress() : this.token.length() < MIN_TOKEN) {
      throw new LockstepException(
          "the page shows rows, so on %s it needs a token of at least %d characters. Set %s, as to the output of openssl rand -hex 32"
              .formatted(address.getHostAddress(), MIN_TOKEN, WebServer.TOKEN_VARIABLE));
    }
  }

  Optional<HttpReply> refusal(HttpExchange exchange) {
    Headers headers = exchange.getRequestHeaders();
    if (token == null) {
      // Another site can point a name of its own at this address.
      if (!LOOPBACK.matcher(requireNonNullElse(headers.getFirst("Host"), "localhost")).matches()) {
        return Optional.of(
            HttpReply.text(
                403,
                "Without a token, this server answers only to localhost. Set "
                    + WebServer.TOKEN_VARIABLE));
      }
    } else if (!MessageDigest.isEqual(token.getBytes(UTF_8), offered(headers).getBytes(UTF_8))) {
      exchange
          .getResponseHeaders()
          .set("WWW-Authenticate", "Basic realm=\"Lockstep\", charset=\"UTF-8\"");
      return Optional.of(
          HttpReply.text(
              401, "Give the token: as the password with any user name, or as a bearer token"));
    }
    // Another site's page cannot send this type without leave, which is never given.
    boolean json = String.valueOf(headers.getFirst("Content-Type")).startsWith("application/json");
    return exchange.getRequestMethod().equals("POST") && !json
        ? Optional.of(HttpReply.text(415, "Send application/json"))
        : Optional.empty();
  }

  private static String offered(Headers headers) {
    String[] words = requireNonNullElse(headers.getFirst("Authorization"), "").split(" +", 2);
    if (words.length < 2) {
      return "";
    }
    return words[0].equalsIgnoreCase("Basic")
        ? StringUtils.substringAfter(
            new String(org.apache.commons.codec.binary.Base64.decodeBase64(words[1]), UTF_8), ":")
        : words[1];
  }
}
