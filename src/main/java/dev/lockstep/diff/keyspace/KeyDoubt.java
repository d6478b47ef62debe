package dev.lockstep.diff.keyspace;

import static java.util.Objects.requireNonNull;

import dev.lockstep.model.Row;
import dev.lockstep.model.result.KeyMismatch;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What is still in doubt of one key.
 *
 * @param steady the places of those parts that every look has found the same
 */
record KeyDoubt(KeyMismatch mismatch, BitSet steady) {
  private static final int HEAD = 8;
  private static final int PART = 4;

  /** Takes this look as the first. */
  static KeyDoubt of(KeyMismatch mismatch) {
    BitSet steady = new BitSet();
    steady.set(0, mismatch.isDefinite() ? mismatch.parts().size() : 0);
    return new KeyDoubt(mismatch, steady);
  }

  /**
   * Empty once every part has been seen equal at some look, which is all that a busy hash allows.
   */
  Optional<KeyDoubt> after(KeyMismatch now) {
    boolean alike =
        now.nature() == mismatch.nature() && now.type().equals(mismatch.type()) && now.isDefinite();
    if (!alike
        || !now.separable()
        || !mismatch.separable()
        || now.nature() != KeyMismatch.Nature.CHANGED) {
      boolean same =
          alike
              && now.parts().size() == steady.cardinality()
              && IntStream.range(0, now.parts().size())
                  .allMatch(i -> now.parts().get(i).isAsIn(mismatch.parts().get(i)));
      return Optional.of(same ? of(now) : new KeyDoubt(now, new BitSet()));
    }
    Map<String, Integer> places = new HashMap<>();
    mismatch.parts().forEach(part -> places.put(part.id(), places.size()));
    List<KeyMismatch.Part> left = new ArrayList<>();
    BitSet still = new BitSet();
    for (KeyMismatch.Part part : now.parts()) {
      Integer place = places.get(part.id());
      if (place != null || mismatch.partial()) {
        still.set(
            left.size(),
            place != null && steady.get(place) && part.isAsIn(mismatch.parts().get(place)));
        left.add(part);
      }
    }
    return left.isEmpty() && !now.partial()
        ? Optional.empty()
        : Optional.of(new KeyDoubt(left.isEmpty() ? now : now.with(left), still));
  }

  boolean hasStood() {
    return !steady.isEmpty();
  }

  /** The parts that have stood. */
  KeyMismatch confirmed() {
    return mismatch.with(steady.stream().mapToObj(mismatch.parts()::get).toList());
  }

  Row toRow() {
    List<@Nullable String> values =
        new ArrayList<>(
            List.of(
                mismatch.key(),
                mismatch.nature().name(),
                mismatch.type(),
                Long.toString(mismatch.sourceLength()),
                Long.toString(mismatch.targetLength()),
                Boolean.toString(mismatch.separable()),
                Boolean.toString(mismatch.partial()),
                HexFormat.of().formatHex(steady.toByteArray())));
    for (KeyMismatch.Part part : mismatch.parts()) {
      Collections.addAll(
          values, part.name(), Boolean.toString(part.member()), part.source(), part.target());
    }
    return new Row(values);
  }

  static KeyDoubt fromRow(Row row) {
    IntFunction<String> at = index -> requireNonNull(row.get(index));
    List<KeyMismatch.Part> parts = new ArrayList<>();
    for (int i = HEAD; i < row.values().size(); i += PART) {
      parts.add(
          new KeyMismatch.Part(
              at.apply(i), Boolean.parseBoolean(at.apply(i + 1)), row.get(i + 2), row.get(i + 3)));
    }
    return new KeyDoubt(
        new KeyMismatch(
            at.apply(0),
            KeyMismatch.Nature.valueOf(at.apply(1)),
            at.apply(2),
            Long.parseLong(at.apply(3)),
            Long.parseLong(at.apply(4)),
            parts,
            Boolean.parseBoolean(at.apply(5)),
            Boolean.parseBoolean(at.apply(6))),
        BitSet.valueOf(HexFormat.of().parseHex(at.apply(7))));
  }
}
