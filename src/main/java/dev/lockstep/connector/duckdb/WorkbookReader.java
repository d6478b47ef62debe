package dev.lockstep.connector.duckdb;

import static java.util.stream.Collectors.joining;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.FloatText;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.apache.commons.lang3.time.DurationFormatUtils;
import org.dhatim.fastexcel.reader.Cell;
import org.dhatim.fastexcel.reader.CellType;
import org.dhatim.fastexcel.reader.ExcelReaderException;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.jspecify.annotations.Nullable;

/**
 * Reads one sheet of an Excel workbook: the values that its cells hold, and not what their formats
 * show.
 */
final class WorkbookReader implements RecordReader {
  /**
   * The parts of a format that are not its codes: quoted texts, escapes, colours and currencies.
   */
  private static final Pattern DECORATION =
      Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|General");

  /** How a workbook writes a character that XML cannot hold, such as a carriage return. */
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

  private static final Pattern ERROR = Pattern.compile("#(N/A|[A-Z/0_]+[!?])");

  /** The built-in formats of East Asian dates and times, whose codes no file spells out. */
  private static final Pattern EAST_ASIAN_TIME = Pattern.compile("2[7-9]|3[0-6]|5[0-8]");

  private static final long DAY_MILLIS = 86_400_000;

  /** Excel counts a 29 February 1900, which never was. */
  private static final int FIRST_TRUE_DAY = 61;

  private final ReadableWorkbook workbook;
  private final Iterator<Row> rows;
  private final char decimalMark;
  private long line;

  WorkbookReader(Path file, TextOptions options) throws IOException {
    // A number is written with the mark that it will be read with.
    this.decimalMark = options.hasDecimalPoint().orElse(true) ? '.' : ',';
    this.workbook = new ReadableWorkbook(file.toFile(), new ReadingOptions(true, false));
    List<Sheet> sheets = new ArrayList<>();
    for (Sheet sheet : workbook.getSheets().toList()) {
      if (options.get("sheet").isPresent()
          ? options.get("sheet").get().equalsIgnoreCase(sheet.getName())
          : hasValues(sheet)) {
        sheets.add(sheet);
      }
    }
    if (sheets.size() > 1 || (sheets.isEmpty() && options.get("sheet").isPresent())) {
      try (workbook) {
        throw new LockstepException(
            "%s has the sheets %s. Name one after the file's name, as in %s"
                .formatted(
                    file,
                    workbook.getSheets().map(Sheet::getName).collect(joining(", ")),
                    options.adding("sheet=" + workbook.getFirstSheet().getName())));
      }
    }
    this.rows =
        sheets.isEmpty()
            ? Collections.emptyIterator()
            : sheets
                .get(0)
                .openStream()
                .filter(row -> row.getRowNum() > options.skip().orElse(0))
                .iterator();
  }

  static boolean reads(Path file) {
    return Strings.CI.endsWith(file.toString(), ".xlsx");
  }

  private static boolean hasValues(Sheet sheet) throws IOException {
    try (Stream<Row> all = sheet.openStream()) {
      return all.anyMatch(row -> row.getFirstNonEmptyCell().isPresent());
    } catch (ExcelReaderException | IllegalStateException unreadable) {
      throw explained(unreadable);
    }
  }

  private static IOException explained(RuntimeException failure) {
    return new IOException(
        failure.getMessage()
            + (failure instanceof IllegalStateException
                ? ". Save it as an ordinary workbook, and not a strict one"
                : ""),
        failure);
  }

  @Override
  public @Nullable List<@Nullable String> next() throws IOException {
    try {
      if (!rows.hasNext()) {
        return null;
      }
      Row row = rows.next();
      line = row.getRowNum();
      List<@Nullable String> fields = new ArrayList<>();
      for (Cell cell : row) {
        fields.add(cell == null ? null : text(cell));
      }
      return fields;
    } catch (ExcelReaderException | IllegalStateException unreadable) {
      throw explained(unreadable);
    }
  }

  private @Nullable String text(Cell cell) throws Malformed {
    String raw = cell.getRawValue();
    if ((cell.getType() == CellType.FORMULA || cell.getType() == CellType.ERROR)
        && (raw == null || ERROR.matcher(raw).matches())) {
      throw new Malformed(
          line,
          "the cell %s has %s. Give it a value, and save the workbook in a spreadsheet program"
              .formatted(cell.getAddress(), raw == null ? "a formula with no result" : raw),
          false);
    }
    if (cell.getValue() instanceof BigDecimal number) {
      return text(number, formatCodes(cell));
    }
    return cell.getValue() == null
        ? raw
        : ESCAPE
            .matcher(cell.getValue().toString())
            .replaceAll(
                escape ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(escape.group(1), 16))));
  }

  private static String formatCodes(Cell cell) {
    String format = cell.getDataFormatString();
    if (format == null) {
      return EAST_ASIAN_TIME.matcher(String.valueOf(cell.getDataFormatId())).matches() ? "h" : "";
    }
    return DECORATION.matcher(format).replaceAll("").toLowerCase(Locale.ROOT);
  }

  private String text(BigDecimal number, String codes) {
    if (!StringUtils.containsAny(codes, "ymdhs") || number.signum() < 0) {
      // Excel writes 17 digits, where fewer give the same double back.
      return number.scale() <= 0
          ? number.toPlainString()
          : new BigDecimal(FloatText.print(number.doubleValue(), Double.SIZE))
              .toPlainString()
              .replace('.', decimalMark);
    }
    long millis = Math.round(number.doubleValue() * DAY_MILLIS);
    if (!StringUtils.containsAny(codes, "yd")
        && StringUtils.containsAny(codes, "hs")
        && (millis < DAY_MILLIS || codes.contains("["))) {
      return CanonicalText.trimmed(DurationFormatUtils.formatDuration(millis, "HH:mm:ss.SSS"));
    }
    LocalDate origin =
        workbook.isDate1904()
            ? LocalDate.of(1904, 1, 1)
            : LocalDate.of(1899, 12, number.doubleValue() < FIRST_TRUE_DAY ? 31 : 30);
    LocalDateTime moment = origin.atStartOfDay().plus(millis, ChronoUnit.MILLIS);
    return millis % DAY_MILLIS == 0
        ? moment.toLocalDate().toString()
        : DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(moment).replace('T', ' ');
  }

  @Override
  public long line() {
    return line;
  }

  @Override
  public void close() throws IOException {
    workbook.close();
  }
}
