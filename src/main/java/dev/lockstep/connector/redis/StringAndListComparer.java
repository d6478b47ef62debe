package dev.lockstep.connector.redis;

import dev.lockstep.model.result.KeyMismatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compares strings and lists, page by page, by position. */
record StringAndListComparer(KeyComparison subject) {
  /** A page holds any HyperLogLog whole. */
  private static final int MIN_BYTES = 1 << 16;

  /** Stops at the first page that differs. */
  void string(long from) {
    int size = Math.max(MIN_BYTES, subject.weight());
    PerSide<RedisCall> asked =
        subject.askBoth("GETRANGE", Long.toString(from), Long.toString(from + size - 1));
    subject.then(
        () -> {
          PerSide<String> page = asked.map(RedisCall::bytes);
          if (page.alike()) {
            if (page.source().length() == size) {
              string(from + size);
            }
          } else if (from > 0
              || subject.length() >= size
              || !HyperLogLog.areAlike(page.source(), page.target())) {
            PerSide<String> shown =
                PerSide.of(
                    side ->
                        EscapedBytes.excerpt(
                            page.on(side),
                            page.on(side.other()),
                            from,
                            subject.lengths().on(side)));
            subject.note(
                new KeyMismatch.Part(KeyMismatch.VALUE, false, shown.source(), shown.target()));
          }
        });
  }

  void list(long from) {
    subject.markInseparable();
    int size = subject.page();
    PerSide<RedisCall> asked =
        subject.askBoth("LRANGE", Long.toString(from), Long.toString(from + size - 1));
    subject.then(
        () -> {
          PerSide<List<?>> page = asked.map(RedisCall::list);
          int read = Math.max(page.source().size(), page.target().size());
          if (!page.alike()) {
            for (int i = 0; i < read; i++) {
              subject.compareMember(
                  Long.toString(from + i), element(page.source(), i), element(page.target(), i));
            }
          }
          if (read == size && !subject.isFull()) {
            list(from + size);
          }
        });
  }

  private static @Nullable String element(List<?> page, int index) {
    return index < page.size() ? (String) page.get(index) : null;
  }
}
