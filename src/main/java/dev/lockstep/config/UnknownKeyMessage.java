package dev.lockstep.config;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** The words for a key that a config file may not have. */
final class UnknownKeyMessage {
  private UnknownKeyMessage() {}

  static String unknown(String written, Collection<String> known) {
    String nearest =
        Collections.min(
            known,
            Comparator.comparing(
                each ->
                    LevenshteinDistance.getDefaultInstance()
                        .apply(each, written.toLowerCase(Locale.ROOT))));
    return "unknown key %s. Did you mean '%s'? The keys here are: %s"
        .formatted(quoted(written), nearest, String.join(", ", known));
  }

  /** A mistyped line can turn a password into a key, so only what looks like a key is repeated. */
  static String quoted(String written) {
    return written.matches("[\\p{L}\\p{N}_. -]{1,40}") ? "'" + written + "'" : "on this line";
  }
}
