package dev.lockstep.connector.redis;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.model.LockstepException;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The keys that a list such as {@code abc*|efg} picks: a final star makes a prefix. */
record KeyPatterns(Set<String> names, List<String> prefixes) implements Predicate<String> {
  static Predicate<String> parse(@Nullable String list) {
    if (list == null || list.isEmpty()) {
      return key -> true;
    }
    List<String> patterns = List.of(list.split("\\|", -1));
    if (patterns.contains("")) {
      throw new LockstepException("the list of keys has an empty entry. Write it as in 'abc*|efg'");
    }
    return new KeyPatterns(
        patterns.stream()
            .filter(pattern -> !pattern.endsWith("*"))
            .map(EscapedBytes::read)
            .collect(toSet()),
        patterns.stream()
            .filter(pattern -> pattern.endsWith("*"))
            .map(StringUtils::chop)
            .map(EscapedBytes::read)
            .toList());
  }

  @Override
  public boolean test(String key) {
    return names.contains(key) || prefixes.stream().anyMatch(key::startsWith);
  }
}
