package dev.lockstep.connector.redis;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compares streams: the entries, the last id given out, each group's place, and whose its pending
 * entries are. Idle times, counts of deliveries and idle consumers do not replicate, and are left
 * out.
 */
record StreamComparer(KeyComparison subject) {
  /** An entry's id: two unsigned numbers. */
  private record Id(long millis, long sequence) implements Comparable<Id> {
    static final Id FIRST = new Id(0, 0);
    static final Id LAST = new Id(-1, -1);

    static Id parse(String text) {
      return new Id(
          Long.parseUnsignedLong(StringUtils.substringBefore(text, '-')),
          Long.parseUnsignedLong(StringUtils.substringAfter(text, '-')));
    }

    Id next() {
      return new Id(sequence == -1 ? millis + 1 : millis, sequence + 1);
    }

    @Override
    public int compareTo(Id other) {
      return millis == other.millis
          ? Long.compareUnsigned(sequence, other.sequence)
          : Long.compareUnsigned(millis, other.millis);
    }

    @Override
    public String toString() {
      return Long.toUnsignedString(millis) + "-" + Long.toUnsignedString(sequence);
    }
  }

  /** Hears of an id that either side has, with what each holds for it. */
  @FunctionalInterface
  private interface Pairs {
    void accept(Id id, @Nullable Object source, @Nullable Object target);
  }

  void compare() {
    String count = Integer.toString(subject.page());
    PerSide<RedisCall> stream = subject.askAbout("XINFO", "STREAM");
    PerSide<RedisCall> groups = subject.askAbout("XINFO", "GROUPS");
    subject.then(
        () -> {
          PerSide<String> last =
              stream.map(
                  call -> String.valueOf(RedisCall.pairs(call.reply()).get("last-generated-id")));
          subject.compare("last id", last.source(), last.target());
          compareGroups(
              groups.map(
                  call ->
                      call.list().stream()
                          .map(RedisCall::pairs)
                          .collect(
                              toMap(
                                  group -> String.valueOf(group.get("name")),
                                  group -> String.valueOf(group.get("last-delivered-id"))))));
        });
    merge(
        Id.FIRST,
        from -> subject.askBoth("XRANGE", from.toString(), "+", "COUNT", count),
        (id, source, target) -> {
          if (!Objects.equals(source, target)) {
            subject.compareMember(id.toString(), fields(source), fields(target));
          }
        },
        () -> {});
  }

  private void compareGroups(PerSide<Map<String, String>> delivered) {
    Stream.concat(delivered.source().keySet().stream(), delivered.target().keySet().stream())
        .sorted()
        .distinct()
        .forEach(
            name ->
                subject.compare(
                    "group " + name, delivered.source().get(name), delivered.target().get(name)));
    comparePending(
        delivered.source().keySet().stream()
            .filter(delivered.target()::containsKey)
            .sorted()
            .iterator());
  }

  private void comparePending(Iterator<String> groups) {
    if (groups.hasNext()) {
      String group = groups.next();
      merge(
          Id.FIRST,
          from ->
              subject.askBoth(
                  "XPENDING", group, from.toString(), "+", Integer.toString(subject.page())),
          (id, source, target) ->
              subject.compare("pending " + id + " in " + group, (String) source, (String) target),
          () -> comparePending(groups));
    }
  }

  /**
   * Goes through two lists that are in the order of their ids. A page counts only as far as the
   * other side's reaches.
   */
  private void merge(
      Id from, Function<Id, PerSide<RedisCall>> pageFrom, Pairs pairs, Runnable afterwards) {
    PerSide<RedisCall> asked = pageFrom.apply(from);
    subject.then(
        () -> {
          PerSide<NavigableMap<Id, Object>> page = asked.map(StreamComparer::byId);
          PerSide<Id> ends = page.map(own -> own.size() < subject.page() ? Id.LAST : own.lastKey());
          Id upTo = ObjectUtils.min(ends.source(), ends.target());
          NavigableSet<Id> ids = new TreeSet<>(page.source().keySet());
          ids.addAll(page.target().keySet());
          ids.headSet(upTo, true)
              .forEach(id -> pairs.accept(id, page.source().get(id), page.target().get(id)));
          if (upTo.equals(Id.LAST) || subject.isFull()) {
            afterwards.run();
          } else {
            merge(upTo.next(), pageFrom, pairs, afterwards);
          }
        });
  }

  private static NavigableMap<Id, Object> byId(RedisCall page) {
    NavigableMap<Id, Object> entries = new TreeMap<>();
    for (Object each : page.list()) {
      List<?> entry = (List<?>) each;
      entries.put(Id.parse((String) entry.get(0)), entry.get(1));
    }
    return entries;
  }

  /** Names and values in turn, quoted so that no two entries read alike. */
  private static @Nullable String fields(@Nullable Object entry) {
    return entry == null
        ? null
        : ((List<?>) entry)
            .stream()
                .map(word -> '"' + ((String) word).replace("\"", "\"\"") + '"')
                .collect(joining(" "));
  }
}
