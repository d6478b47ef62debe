package dev.lockstep.model;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** The one rule by which a name that a user wrote picks a table or a column. */
public final class NameMatching {
  private NameMatching() {}

  /** The candidates spelt exactly so or, where there are none, those that differ only in case. */
  public static <T> List<T> matching(
      String written, Collection<T> candidates, Function<T, String> name) {
    List<T> exact = candidates.stream().filter(each -> name.apply(each).equals(written)).toList();
    return exact.isEmpty()
        ? candidates.stream().filter(each -> name.apply(each).equalsIgnoreCase(written)).toList()
        : exact;
  }
}
