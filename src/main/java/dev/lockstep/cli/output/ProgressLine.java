package dev.lockstep.cli.output;

import dev.lockstep.report.TextRecords;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarConsumer;
import me.tongfei.progressbar.ProgressBarStyle;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * A progress bar with the time left, on standard error if that is a terminal. It leaves no trace.
 */
final class ProgressLine implements AutoCloseable {
  private static final String ERASE = "\r\033[K";
  private static final int WIDTH = 79;
  private static final int UNIT = 1000;

  private final @Nullable ProgressBar bar;
  private boolean drawn;

  ProgressLine(String table, long estimatedRows) {
    // Java cannot tell whether standard error alone is a terminal, so the launcher does.
    this.bar =
        !Boolean.getBoolean("lockstep.terminal")
            ? null
            : new ProgressBarBuilder()
                .setTaskName(StringUtils.abbreviate(TextRecords.printable(table), 20))
                .setInitialMax(Math.max(UNIT, estimatedRows))
                .setUnit("k", UNIT)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .continuousUpdate()
                .setConsumer(new Line())
                .build();
  }

  void advanceTo(long rows) {
    if (bar != null) {
      bar.maxHint(Math.max(bar.getMax(), rows)).stepTo(rows);
    }
  }

  /** Takes the bar off the screen while something else is printed. */
  synchronized void around(Runnable print) {
    erase();
    print.run();
  }

  private synchronized void draw(String line) {
    System.err.print(ERASE + line);
    drawn = true;
  }

  private synchronized void erase() {
    if (drawn) {
      System.err.print(ERASE);
      drawn = false;
    }
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
    }
  }

  private final class Line implements ProgressBarConsumer {
    @Override
    public int getMaxRenderedLength() {
      return WIDTH;
    }

    @Override
    public void accept(String line) {
      draw(line);
    }

    @Override
    public void close() {
      erase();
    }
  }
}
