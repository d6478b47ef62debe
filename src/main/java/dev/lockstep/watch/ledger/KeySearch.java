package dev.lockstep.watch.ledger;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What someone typed to find a row: a part of its key, or {@code column=value} for some of its
 * columns. Case, accents, quotes and the spelling of a number do not count.
 */
final class KeySearch {
  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,100}(\\.\\d{0,100})?");

  private final String text;
  private final Map<Set<String>, Map<String, String>> termsByColumns = new HashMap<>();

  KeySearch(String text) {
    this.text = fold(text.strip());
  }

  boolean matches(Map<String, @Nullable String> key) {
    Map<String, String> folded = new HashMap<>();
    key.forEach(
        (column, value) -> folded.put(fold(column), fold(requireNonNullElse(value, "NULL"))));
    Map<String, String> terms = termsByColumns.computeIfAbsent(folded.keySet(), this::terms);
    return folded.values().stream().anyMatch(value -> value.contains(text) || isSame(text, value))
        || (!terms.isEmpty()
            && terms.entrySet().stream()
                .allMatch(
                    term -> isSame(term.getValue(), requireNonNull(folded.get(term.getKey())))));
  }

  /** A value may hold spaces and signs of equality, so only a column's name ends one. */
  private Map<String, String> terms(Set<String> columns) {
    List<MatchResult> names =
        Pattern.compile(
                columns.stream().map(Pattern::quote).collect(joining("|", "(?:^|,? |,)(", ") ?=")))
            .matcher(text)
            .results()
            .toList();
    Map<String, String> terms = new HashMap<>();
    for (int i = 0; i < names.size() && names.get(0).start() == 0 && !columns.isEmpty(); i++) {
      int end = i + 1 < names.size() ? names.get(i + 1).start() : text.length();
      terms.put(names.get(i).group(1), text.substring(names.get(i).end(), end));
    }
    return terms;
  }

  private static boolean isSame(String typed, String value) {
    String bare = typed.strip().replaceFirst("(?s)^(['\"])(.*)\\1$", "$2");
    return bare.equals(value.strip())
        || (NUMBER.matcher(bare).matches()
            && NUMBER.matcher(value).matches()
            && new BigDecimal(bare).compareTo(new BigDecimal(value)) == 0);
  }

  private static String fold(String text) {
    return StringUtils.stripAccents(text).toLowerCase(Locale.ROOT);
  }
}
