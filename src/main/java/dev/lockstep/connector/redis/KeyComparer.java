package dev.lockstep.connector.redis;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.KeyMismatch;
import dev.lockstep.spi.Keyspace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Compares some keys of any type: their types, then their lengths and expiries, and then their
 * contents.
 */
final class KeyComparer {
  /** A key that is replaced while it is read is begun again so many times. */
  private static final int ATTEMPTS = 3;

  /** A dump is one command, and cannot be paged. */
  private static final long MAX_DUMPED = 32 << 20;

  /** A dump ends with the version of its format and a checksum. */
  private static final int DUMP_FOOTER = 10;

  private static final String PREVIEW_END = "255";

  private final CallPipeline exchange;
  private final Keyspace.Options options;
  private final ExpiryComparer expiries;
  private final Keyspace.Results results;
  private final Map<String, KeyMismatch> earlier;
  private final List<KeyComparison> awaitingContents = new ArrayList<>();
  private final Set<KeyComparison> expiring = new HashSet<>();

  /** {@code earlier} has, by key, what a look before found. */
  KeyComparer(
      CallPipeline exchange,
      Keyspace.Options options,
      ExpiryComparer expiries,
      Keyspace.Results results,
      Map<String, KeyMismatch> earlier) {
    this.exchange = exchange;
    this.options = options;
    this.expiries = expiries;
    this.results = results;
    this.earlier = new HashMap<>(earlier);
  }

  void run(List<String> keys) {
    List<String> left = keys;
    for (int attempt = 1; !left.isEmpty(); attempt++) {
      left = attempt(left, attempt >= ATTEMPTS);
    }
  }

  /** Returns the keys that need another. */
  private List<String> attempt(List<String> keys, boolean last) {
    List<KeyComparison> subjects =
        keys.stream().map(key -> new KeyComparison(key, exchange, options.maxParts())).toList();
    awaitingContents.clear();
    subjects.forEach(this::outline);
    exchange.drain();
    Set<KeyComparison> reading = new HashSet<>(awaitingContents);
    List<String> again = new ArrayList<>();
    conclude(subjects.stream().filter(subject -> !reading.contains(subject)).toList(), last, again);
    List<KeyComparison> group = new ArrayList<>();
    long bytes = 0;
    for (KeyComparison subject : awaitingContents) {
      if (bytes >= options.batchBytes()) {
        conclude(group, last, again);
        group.clear();
        bytes = 0;
      }
      contents(subject);
      group.add(subject);
      bytes += subject.weight();
    }
    conclude(group, last, again);
    return again;
  }

  private void outline(KeyComparison subject) {
    PerSide<RedisCall> types = subject.askBoth("TYPE");
    subject.then(
        () -> {
          subject.setTypes(types.map(RedisCall::bytes));
          if (subject.types().alike()) {
            if (!subject.type().equals(DataType.ABSENT)
                && options.depth() != Keyspace.Depth.TYPES) {
              measure(subject);
            }
          } else if (subject.types().either(DataType.ABSENT::equals)) {
            describe(
                subject,
                subject.types().target().equals(DataType.ABSENT) ? Side.SOURCE : Side.TARGET);
          } else {
            subject.setSize(new PerSide<>(-1L, -1L), 0);
            subject.compare(KeyMismatch.TYPE, subject.types().source(), subject.types().target());
          }
        });
  }

  /** A key that one side alone has is no difference if it is due to expire within the tolerance. */
  private void describe(KeyComparison subject, Side side) {
    DataType type = DataType.of(subject.type());
    RedisCall left = subject.ask(side, "PTTL");
    RedisCall length = subject.ask(side, type.measuring());
    RedisCall start =
        type == DataType.STRING ? subject.ask(side, "GETRANGE", "0", PREVIEW_END) : null;
    BiConsumer<String, @Nullable String> show =
        (name, text) ->
            subject.note(
                new KeyMismatch.Part(
                    name,
                    false,
                    side == Side.SOURCE ? text : null,
                    side == Side.TARGET ? text : null));
    subject.then(
        () -> {
          if (left.number() != ExpiryComparer.NEVER
              && left.number() <= options.tolerance().toMillis()) {
            return;
          }
          subject.setSize(PerSide.of(each -> each == side ? length.number() : 0L), 0);
          show.accept(KeyMismatch.TYPE, EscapedBytes.spell(subject.type()));
          if (start == null) {
            show.accept(KeyMismatch.LENGTH, Long.toString(length.number()));
          } else {
            show.accept(
                KeyMismatch.VALUE, EscapedBytes.excerpt(start.bytes(), null, 0, length.number()));
          }
        });
  }

  private void measure(KeyComparison subject) {
    DataType type = DataType.of(subject.type());
    boolean whole = options.depth() != Keyspace.Depth.LENGTHS;
    PerSide<RedisCall> lengths = subject.askBoth(type.measuring());
    PerSide<RedisCall> memory =
        type == DataType.STRING || !whole ? lengths : subject.askAbout("MEMORY", "USAGE");
    PerSide<RedisCall> expiry = subject.askBoth(expiries.command());
    subject.then(
        () -> {
          PerSide<Long> at = expiry.map(expiries::of);
          if (at.either(time -> time == ExpiryComparer.GONE)) {
            throw new KeyComparison.Replaced();
          }
          if (at.either(time -> time != ExpiryComparer.NEVER)) {
            expiring.add(subject);
          }
          if (whole && options.expiries() && !expiries.agree(at.source(), at.target())) {
            subject.compare(
                KeyMismatch.EXPIRY, expiries.show(at.source()), expiries.show(at.target()));
          }
          // Where MEMORY is refused, a page is bounded by its count alone.
          PerSide<Long> bytes = memory.map(call -> call.get() instanceof Long size ? size : 0L);
          subject.setSize(lengths.map(RedisCall::number), Math.max(bytes.source(), bytes.target()));
          // Two strings of different lengths may be one HyperLogLog.
          if (type == DataType.STRING
              ? whole || !subject.lengths().alike()
              : whole
                  && (options.depth() == Keyspace.Depth.VALUES
                      || subject.length() <= options.large())) {
            if (type == DataType.OTHER && bytes.either(size -> size > MAX_DUMPED)) {
              subject.markOpaque();
            } else {
              awaitingContents.add(subject);
            }
          } else {
            subject.compare(
                KeyMismatch.LENGTH,
                subject.lengths().source().toString(),
                subject.lengths().target().toString());
          }
        });
  }

  private void contents(KeyComparison subject) {
    DataType type = DataType.of(subject.type());
    switch (type) {
      case STRING -> new StringAndListComparer(subject).string(0);
      case LIST -> new StringAndListComparer(subject).list(0);
      case STREAM -> new StreamComparer(subject).compare();
      case HASH, SET, ZSET -> {
        CollectionComparer members =
            new CollectionComparer(subject, type, options.expiries() ? expiries : null);
        skimmed(subject)
            .ifPresentOrElse(
                before ->
                    members.compareOnly(
                        before.parts().stream()
                            .filter(KeyMismatch.Part::member)
                            .map(part -> EscapedBytes.read(part.name()))
                            .toList()),
                members::compareAll);
      }
      case OTHER -> {
        PerSide<RedisCall> dumps = subject.askBoth("DUMP");
        subject.then(
            () -> {
              if (dumps.either(dump -> dump.hasError() || dump.reply() == null)
                  || !dumps
                      .map(dump -> StringUtils.substring(dump.bytes(), 0, -DUMP_FOOTER))
                      .alike()) {
                subject.markOpaque();
              }
            });
      }
    }
  }

  /** The earlier look at a large key, if it is enough to read the members that differed then. */
  private Optional<KeyMismatch> skimmed(KeyComparison subject) {
    return Optional.ofNullable(earlier.get(subject.key()))
        .filter(
            before ->
                before.nature() == KeyMismatch.Nature.CHANGED
                    && before.separable()
                    && before.type().equals(subject.type())
                    && DataType.of(before.type()).hasNamedMembers()
                    && subject.length() > subject.page()
                    && before.parts().stream()
                        .allMatch(part -> part.member() || part.name().equals(KeyMismatch.EXPIRY)));
  }

  private void conclude(List<KeyComparison> subjects, boolean last, List<String> again) {
    exchange.drain();
    for (KeyComparison subject : subjects) {
      if (subject.differs() && expiring.contains(subject)) {
        PerSide<RedisCall> exists = subject.askBoth("EXISTS");
        subject.then(
            () -> {
              if (exists.either(call -> call.number() == 0)) {
                throw new KeyComparison.Replaced();
              }
            });
      }
    }
    exchange.drain();
    for (KeyComparison subject : subjects) {
      boolean unread = skimmed(subject).filter(KeyMismatch::partial).isPresent();
      KeyMismatch mismatch =
          subject.differs() || subject.wasReplaced() ? subject.mismatch(unread) : null;
      if (subject.wasReplaced()
          ? !last
          : unread
              && (mismatch == null
                  || mismatch.parts().stream().noneMatch(KeyMismatch.Part::member))) {
        earlier.remove(subject.key());
        again.add(subject.key());
      } else if (mismatch != null) {
        results.differs(mismatch);
      } else {
        results.equal(subject.type(), 1);
      }
    }
  }
}
