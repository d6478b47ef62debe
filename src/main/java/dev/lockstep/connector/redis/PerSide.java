package dev.lockstep.connector.redis;

import dev.lockstep.model.Side;
import java.util.function.Function;
import java.util.function.Predicate;

/** One thing for each side. */
record PerSide<T>(T source, T target) {
  static <T> PerSide<T> of(Function<Side, T> making) {
    return new PerSide<>(making.apply(Side.SOURCE), making.apply(Side.TARGET));
  }

  T on(Side side) {
    return side == Side.SOURCE ? source : target;
  }

  <R> PerSide<R> map(Function<T, R> change) {
    return new PerSide<>(change.apply(source), change.apply(target));
  }

  boolean either(Predicate<T> test) {
    return test.test(source) || test.test(target);
  }

  boolean alike() {
    return source.equals(target);
  }
}
