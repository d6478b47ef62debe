package dev.lockstep.report;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.result.KeyMismatch;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One line of a result in redis-full-check's terms. {@code field} is null where it is about the
 * whole key.
 */
public record RedisConflict(String type, @Nullable String field) {
  private static final Set<String> OF_THE_KEY =
      Set.of(KeyMismatch.TYPE, KeyMismatch.LENGTH, KeyMismatch.VALUE, KeyMismatch.EXPIRY);

  public static String typeOf(KeyMismatch mismatch) {
    return switch (mismatch.nature()) {
      case MISSING -> "lack_target";
      case EXTRA -> "lack_source";
      case CHANGED, OPAQUE, RESTLESS -> mismatch.sourceLength() < 0 ? "type" : "value";
    };
  }

  public static List<RedisConflict> of(KeyMismatch mismatch) {
    return mismatch.parts().stream()
        .map(
            part ->
                !part.member() && OF_THE_KEY.contains(part.name())
                    ? new RedisConflict(typeOf(mismatch), null)
                    : new RedisConflict(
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
