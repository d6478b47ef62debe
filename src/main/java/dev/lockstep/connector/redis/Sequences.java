package dev.lockstep.connector.redis;

import dev.lockstep.model.result.Mismatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Compares strings and lists, page by page, by position. */
record Sequences(Subject subject) {
  /** A page holds any HyperLogLog whole. */
  private static final int LEAST_BYTES = 1 << 16;

  /** Stops at the first page that differs. */
  void string(long from) {
    int size = Math.max(LEAST_BYTES, subject.weight());
    Both<Call> asked =
        subject.askBoth("GETRANGE", Long.toString(from), Long.toString(from + size - 1));
    subject.then(
        () -> {
          Both<String> page = asked.map(Call::bytes);
          if (page.alike()) {
            if (page.source().length() == size) {
              string(from + size);
            }
          } else if (from > 0
              || subject.length() >= size
              || !HyperLogLog.areAlike(page.source(), page.target())) {
            Both<String> shown =
                Both.of(
                    side ->
                        Bytes.excerpt(
                            page.on(side),
                            page.on(side.other()),
                            from,
                            subject.lengths().on(side)));
            subject.note(new Mismatch.Part(Mismatch.VALUE, false, shown.source(), shown.target()));
          }
        });
  }

  void list(long from) {
    subject.markInseparable();
    int size = subject.page();
    Both<Call> asked =
        subject.askBoth("LRANGE", Long.toString(from), Long.toString(from + size - 1));
    subject.then(
        () -> {
          Both<List<?>> page = asked.map(Call::list);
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
