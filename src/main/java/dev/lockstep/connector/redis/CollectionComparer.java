package dev.lockstep.connector.redis;

import dev.lockstep.model.Side;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Compares hashes, sets and sorted sets. Two servers scan a large one in different orders, so each
 * page of one side is looked up on the other.
 *
 * @param expiries null if those of fields are not compared
 */
record CollectionComparer(KeyComparison subject, DataType type, @Nullable ExpiryComparer expiries) {
  private static final String START = "0";

  /** The value that a set's members are given. */
  private static final String PRESENT = "member";

  void compareAll() {
    PerSide<RedisCall> first = PerSide.of(side -> scan(side, START));
    subject.then(
        () -> {
          if (first.either(page -> !cursor(page).equals(START))) {
            walk(Side.SOURCE, first.source());
          } else {
            settle(first.map(this::entries), true);
          }
        });
  }

  void compareOnly(List<String> names) {
    List<String> page = names.subList(0, Math.min(names.size(), subject.page()));
    PerSide<Supplier<Map<String, String>>> found = PerSide.of(side -> lookUp(side, page));
    subject.then(
        () -> {
          settle(found.map(Supplier::get), true);
          if (page.size() < names.size()) {
            compareOnly(names.subList(page.size(), names.size()));
          }
        });
  }

  /**
   * The target is walked whatever the lengths say, as a write on its way could hide an extra
   * member.
   */
  private void walk(Side side, RedisCall page) {
    Map<String, String> own = entries(page);
    Supplier<Map<String, String>> other = lookUp(side.other(), List.copyOf(own.keySet()));
    boolean last = cursor(page).equals(START);
    Side nextSide = last ? Side.TARGET : side;
    RedisCall next = last && side == Side.TARGET ? null : scan(nextSide, cursor(page));
    subject.then(
        () -> {
          settle(PerSide.of(each -> each == side ? own : other.get()), side == Side.SOURCE);
          if (next != null && !subject.isFull()) {
            walk(nextSide, next);
          }
        });
  }

  private void settle(PerSide<Map<String, String>> entries, boolean withExpiries) {
    if (!entries.alike()) {
      Stream.concat(entries.source().keySet().stream(), entries.target().keySet().stream())
          .sorted()
          .distinct()
          .forEach(
              name ->
                  subject.compareMember(
                      name, entries.source().get(name), entries.target().get(name)));
    }
    if (withExpiries
        && type == DataType.HASH
        && expiries != null
        && expiries.fields().either(able -> able)) {
      compareExpiries(
          expiries,
          entries.source().keySet().stream()
              .filter(
                  name -> Objects.equals(entries.source().get(name), entries.target().get(name)))
              .toList());
    }
  }

  private void compareExpiries(ExpiryComparer rule, List<String> names) {
    if (names.isEmpty()) {
      return;
    }
    String[] arguments =
        ArrayUtils.insert(
            0, names.toArray(String[]::new), "FIELDS", Integer.toString(names.size()));
    PerSide<Optional<RedisCall>> asked =
        PerSide.of(
            side ->
                rule.fields().on(side)
                    ? Optional.of(subject.ask(side, "H" + rule.command(), arguments))
                    : Optional.empty());
    subject.then(
        () -> {
          for (int i = 0; i < names.size(); i++) {
            int index = i;
            PerSide<Long> at =
                asked.map(
                    call ->
                        call.map(
                                reply ->
                                    rule.of(
                                        reply,
                                        reply.reply() instanceof List<?> times
                                                && index < times.size()
                                            ? (Long) times.get(index)
                                            : ExpiryComparer.GONE))
                            .orElse(ExpiryComparer.NEVER));
            if (!rule.agree(at.source(), at.target())
                && !at.either(time -> time == ExpiryComparer.GONE)) {
              PerSide<String> shown =
                  at.map(time -> time < 0 ? "never expires" : "expires at " + rule.show(time));
              subject.compareMember(names.get(i), shown.source(), shown.target());
            }
          }
        });
  }

  private RedisCall scan(Side side, String cursor) {
    return subject.ask(
        side, type.name().charAt(0) + "SCAN", cursor, "COUNT", Integer.toString(subject.page()));
  }

  private static String cursor(RedisCall page) {
    return (String) page.list().get(0);
  }

  private Map<String, String> entries(RedisCall page) {
    Map<String, String> entries = new HashMap<>();
    for (Iterator<?> words = ((List<?>) page.list().get(1)).iterator(); words.hasNext(); ) {
      entries.put(
          (String) words.next(), type == DataType.SET ? PRESENT : value((String) words.next()));
    }
    return entries;
  }

  /** The values of those that a side has, once it has answered. */
  private Supplier<Map<String, String>> lookUp(Side side, List<String> names) {
    List<RedisCall> asked =
        names.isEmpty()
            ? List.of()
            : type == DataType.HASH
                ? List.of(subject.ask(side, "HMGET", names.toArray(String[]::new)))
                : names.stream()
                    .map(
                        name ->
                            subject.ask(side, type == DataType.SET ? "SISMEMBER" : "ZSCORE", name))
                    .toList();
    return () -> {
      Map<String, String> found = new HashMap<>();
      for (int i = 0; i < names.size(); i++) {
        Object reply = type == DataType.HASH ? asked.get(0).list().get(i) : asked.get(i).reply();
        if (reply instanceof String bytes) {
          found.put(names.get(i), value(bytes));
        } else if (reply instanceof Long member && member == 1) {
          found.put(names.get(i), PRESENT);
        }
      }
      return found;
    };
  }

  /**
   * Versions print a score with different numbers of digits, and one encoding has no negative zero.
   */
  private String value(String bytes) {
    return type != DataType.ZSET || bytes.endsWith("inf")
        ? bytes
        : Strings.CS.removeEnd(Double.toString(Double.parseDouble(bytes) + 0.0), ".0");
  }
}
