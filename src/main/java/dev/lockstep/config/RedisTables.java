package dev.lockstep.config;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TableSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Which of Redis's numbered databases are compared. */
public final class RedisTables {
  public static final TableSpec ALL = new TableSpec("*", null, Scope.WHOLE);

  private RedisTables() {}

  /** Takes {@code 3} or {@code db3}. */
  public static String name(String written) {
    if (!written.strip().matches("(?i)(db)?\\d{1,6}")) {
      throw new LockstepException("a database of Redis is named by its number, as in 0 or db0");
    }
    return "db" + Integer.parseInt(StringUtils.getDigits(written));
  }

  public static void requireBoth(Endpoint source, Endpoint target) {
    if (!source.isRedis() || !target.isRedis()) {
      throw new LockstepException("Redis is compared only with Redis. Give redis:// on both sides");
    }
  }

  /**
   * A number in a URL stands in for a name that is left out. A side that has none takes the
   * other's.
   */
  public static List<TableSpec> of(Endpoint source, Endpoint target, List<TableSpec> specs) {
    requireBoth(source, target);
    String own = StringUtils.defaultIfEmpty(source.database(), target.database());
    String other = StringUtils.defaultIfEmpty(target.database(), source.database());
    List<TableSpec> named = new ArrayList<>();
    Set<String> targets = new HashSet<>();
    for (TableSpec spec : specs) {
      if (spec.source().equals("*") && own.isEmpty()) {
        named.add(spec);
        continue;
      }
      String from = name(spec.source().equals("*") ? own : spec.source());
      String to =
          spec.target() != null && !spec.target().equals("*")
              ? name(spec.target())
              : !own.isEmpty() && from.equals(name(own)) ? name(other) : from;
      if (!targets.add(to)) {
        throw new LockstepException(
            "two databases are compared with the target's "
                + to
                + ", where each one's keys would be extra to the other. Keep one");
      }
      named.add(new TableSpec(from, to, spec.scope()));
    }
    return named;
  }
}
