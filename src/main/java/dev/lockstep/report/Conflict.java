package dev.lockstep.report;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.result.Mismatch;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One line of a result in redis-full-check's terms. {@code field} is null where it is about the
 * whole key.
 */
public record Conflict(String type, @Nullable String field) {
  private static final Set<String> OF_THE_KEY =
      Set.of(Mismatch.TYPE, Mismatch.LENGTH, Mismatch.VALUE, Mismatch.EXPIRY);

  public static String typeOf(Mismatch mismatch) {
    return switch (mismatch.nature()) {
      case MISSING -> "lack_target";
      case EXTRA -> "lack_source";
      case CHANGED, OPAQUE, RESTLESS -> mismatch.sourceLength() < 0 ? "type" : "value";
    };
  }

  public static List<Conflict> of(Mismatch mismatch) {
    return mismatch.parts().stream()
        .map(
            part ->
                !part.member() && OF_THE_KEY.contains(part.name())
                    ? new Conflict(typeOf(mismatch), null)
                    : new Conflict(
                        part.source() == null
                            ? "lack_source"
                            : part.target() == null ? "lack_target" : "value",
                        part.name()))
        .distinct()
        .toList();
  }

  public String fieldOrEmpty() {
    return requireNonNullElse(field, "");
  }
}
