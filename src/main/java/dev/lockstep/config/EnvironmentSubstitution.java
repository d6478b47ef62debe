package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.model.LockstepException;
import java.net.URLEncoder;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts the environment's values in place of {@code ${NAME}}. {@code $${NAME}} is that text itself.
 */
record EnvironmentSubstitution(UnaryOperator<@Nullable String> environment) {
  private static final Pattern VARIABLE = Pattern.compile("\\$?\\$\\{(\\w+)}");

  /** Leaves every text as it is. */
  static final EnvironmentSubstitution NONE = new EnvironmentSubstitution(name -> null);

  String inText(String written) {
    return expand(written, false);
  }

  /** A variable in a URL's password is text, and is escaped as such. */
  String inUrl(String written) {
    return expand(written, true);
  }

  private String expand(String written, boolean url) {
    if (equals(NONE)) {
      return written;
    }
    int login = written.indexOf("://");
    return VARIABLE
        .matcher(written)
        .replaceAll(
            variable -> {
              if (variable.group().startsWith("$$")) {
                return Matcher.quoteReplacement(variable.group().substring(1));
              }
              String value = environment.apply(variable.group(1));
              if (value == null) {
                throw new LockstepException(
                    "the environment variable " + variable.group(1) + " is not set. Export it");
              }
              boolean inPassword =
                  url
                      && login >= 0
                      && written.lastIndexOf(':', variable.start()) > login
                      && variable.end() <= written.lastIndexOf('@');
              return Matcher.quoteReplacement(
                  inPassword ? URLEncoder.encode(value, UTF_8).replace("+", "%20") : value);
            });
  }
}
