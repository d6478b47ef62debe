package dev.lockstep.connector.redis;

import dev.lockstep.model.Side;
import dev.lockstep.model.result.Mismatch;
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
final class Inspection {
  /** A key that is replaced while it is read is begun again so many times. */
  private static final int ATTEMPTS = 3;

  /** A dump is one command, and cannot be paged. */
  private static final long MOST_DUMPED = 32 << 20;

  /** A dump ends with the version of its format and a checksum. */
  private static final int DUMP_FOOTER = 10;

  private static final String PREVIEW_END = "255";

  private final Exchange exchange;
  private final Keyspace.Options options;
  private final Expiries expiries;
  private final Keyspace.Results results;
  private final Map<String, Mismatch> earlier;
  private final List<Subject> awaitingContents = new ArrayList<>();
  private final Set<Subject> expiring = new HashSet<>();

  /** {@code earlier} has, by key, what a look before found. */
  Inspection(
      Exchange exchange,
      Keyspace.Options options,
      Expiries expiries,
      Keyspace.Results results,
      Map<String, Mismatch> earlier) {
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
    List<Subject> subjects =
        keys.stream().map(key -> new Subject(key, exchange, options.mostParts())).toList();
    awaitingContents.clear();
    subjects.forEach(this::outline);
    exchange.drain();
    Set<Subject> reading = new HashSet<>(awaitingContents);
    List<String> again = new ArrayList<>();
    conclude(subjects.stream().filter(subject -> !reading.contains(subject)).toList(), last, again);
    List<Subject> group = new ArrayList<>();
    long bytes = 0;
    for (Subject subject : awaitingContents) {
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

  private void outline(Subject subject) {
    Both<Call> types = subject.askBoth("TYPE");
    subject.then(
        () -> {
          subject.setTypes(types.map(Call::bytes));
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
            subject.setSize(new Both<>(-1L, -1L), 0);
            subject.compare(Mismatch.TYPE, subject.types().source(), subject.types().target());
          }
        });
  }

  /** A key that one side alone has is no difference if it is due to expire within the tolerance. */
  private void describe(Subject subject, Side side) {
    DataType type = DataType.of(subject.type());
    Call left = subject.ask(side, "PTTL");
    Call length = subject.ask(side, type.measuring());
    Call start = type == DataType.STRING ? subject.ask(side, "GETRANGE", "0", PREVIEW_END) : null;
    BiConsumer<String, @Nullable String> show =
        (name, text) ->
            subject.note(
                new Mismatch.Part(
                    name,
                    false,
                    side == Side.SOURCE ? text : null,
                    side == Side.TARGET ? text : null));
    subject.then(
        () -> {
          if (left.number() != Expiries.NEVER && left.number() <= options.tolerance().toMillis()) {
            return;
          }
          subject.setSize(Both.of(each -> each == side ? length.number() : 0L), 0);
          show.accept(Mismatch.TYPE, Bytes.spell(subject.type()));
          if (start == null) {
            show.accept(Mismatch.LENGTH, Long.toString(length.number()));
          } else {
            show.accept(Mismatch.VALUE, Bytes.excerpt(start.bytes(), null, 0, length.number()));
          }
        });
  }

  private void measure(Subject subject) {
    DataType type = DataType.of(subject.type());
    boolean whole = options.depth() != Keyspace.Depth.LENGTHS;
    Both<Call> lengths = subject.askBoth(type.measuring());
    Both<Call> memory =
        type == DataType.STRING || !whole ? lengths : subject.askAbout("MEMORY", "USAGE");
    Both<Call> expiry = subject.askBoth(expiries.command());
    subject.then(
        () -> {
          Both<Long> at = expiry.map(expiries::of);
          if (at.either(time -> time == Expiries.GONE)) {
            throw new Subject.Replaced();
          }
          if (at.either(time -> time != Expiries.NEVER)) {
            expiring.add(subject);
          }
          if (whole && options.expiries() && !expiries.agree(at.source(), at.target())) {
            subject.compare(
                Mismatch.EXPIRY, expiries.show(at.source()), expiries.show(at.target()));
          }
          // Where MEMORY is refused, a page is bounded by its count alone.
          Both<Long> bytes = memory.map(call -> call.get() instanceof Long size ? size : 0L);
          subject.setSize(lengths.map(Call::number), Math.max(bytes.source(), bytes.target()));
          // Two strings of different lengths may be one HyperLogLog.
          if (type == DataType.STRING
              ? whole || !subject.lengths().alike()
              : whole
                  && (options.depth() == Keyspace.Depth.VALUES
                      || subject.length() <= options.large())) {
            if (type == DataType.OTHER && bytes.either(size -> size > MOST_DUMPED)) {
              subject.markOpaque();
            } else {
              awaitingContents.add(subject);
            }
          } else {
            subject.compare(
                Mismatch.LENGTH,
                subject.lengths().source().toString(),
                subject.lengths().target().toString());
          }
        });
  }

  private void contents(Subject subject) {
    DataType type = DataType.of(subject.type());
    switch (type) {
      case STRING -> new Sequences(subject).string(0);
      case LIST -> new Sequences(subject).list(0);
      case STREAM -> new Streams(subject).compare();
      case HASH, SET, ZSET -> {
        Members members = new Members(subject, type, options.expiries() ? expiries : null);
        skimmed(subject)
            .ifPresentOrElse(
                before ->
                    members.compareOnly(
                        before.parts().stream()
                            .filter(Mismatch.Part::member)
                            .map(part -> Bytes.read(part.name()))
                            .toList()),
                members::compareAll);
      }
      case OTHER -> {
        Both<Call> dumps = subject.askBoth("DUMP");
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
  private Optional<Mismatch> skimmed(Subject subject) {
    return Optional.ofNullable(earlier.get(subject.key()))
        .filter(
            before ->
                before.nature() == Mismatch.Nature.CHANGED
                    && before.separable()
                    && before.type().equals(subject.type())
                    && DataType.of(before.type()).hasNamedMembers()
                    && subject.length() > subject.page()
                    && before.parts().stream()
                        .allMatch(part -> part.member() || part.name().equals(Mismatch.EXPIRY)));
  }

  private void conclude(List<Subject> subjects, boolean last, List<String> again) {
    exchange.drain();
    for (Subject subject : subjects) {
      if (subject.differs() && expiring.contains(subject)) {
        Both<Call> exists = subject.askBoth("EXISTS");
        subject.then(
            () -> {
              if (exists.either(call -> call.number() == 0)) {
                throw new Subject.Replaced();
              }
            });
      }
    }
    exchange.drain();
    for (Subject subject : subjects) {
      boolean unread = skimmed(subject).filter(Mismatch::partial).isPresent();
      Mismatch mismatch =
          subject.differs() || subject.wasReplaced() ? subject.mismatch(unread) : null;
      if (subject.wasReplaced()
          ? !last
          : unread
              && (mismatch == null || mismatch.parts().stream().noneMatch(Mismatch.Part::member))) {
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
