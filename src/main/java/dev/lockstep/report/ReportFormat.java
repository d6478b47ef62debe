package dev.lockstep.report;

import dev.lockstep.model.result.DiffReport;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The forms in which a comparison's result can be printed. */
public enum ReportFormat {
  TEXT,
  JSONL,
  TABLE,
  VERBOSE,
  HTML,
  MARKDOWN,
  JUNIT;

  /** The form of the records, if findings can be printed in this layout as they come. */
  public Optional<RecordFormat> records() {
    return this == TEXT
        ? Optional.of(RecordFormat.TEXT)
        : this == JSONL ? Optional.of(RecordFormat.JSONL) : Optional.empty();
  }

  /**
   * The whole document, with a final line break. {@code name} is the config's, where there is one.
   */
  public String render(DiffReport report, ReportOptions view, @Nullable String name) {
    return switch (this) {
      case TEXT, TABLE -> TextPage.write(new ReportOutliner(view, false).outline(report));
      case VERBOSE -> TextPage.write(new ReportOutliner(view, true).outline(report));
      case MARKDOWN -> MarkdownPage.write(new ReportOutliner(view, true).outline(report));
      case HTML -> HtmlPage.write(report.verdict(), new ReportOutliner(view, true).outline(report));
      case JUNIT -> JunitPage.write(report, view);
      case JSONL ->
          SavedReport.write(report) + "\n" + JsonRecords.write(report.summary(), name) + "\n";
    };
  }
}
