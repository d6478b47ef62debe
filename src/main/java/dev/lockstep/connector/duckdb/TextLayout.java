package dev.lockstep.connector.duckdb;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.lockstep.model.LockstepException;
import java.io.CharArrayReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Where a file's rows begin, and what parts and names their fields. It is told from the file's
 * first lines.
 *
 * @param spaced whether a space follows each delimiter, as in {@code id, name}
 * @param titles the records before the header, such as a title and blank lines
 * @param rowsSeen how many rows those first lines hold
 */
record TextLayout(
    char delimiter,
    boolean spaced,
    int titles,
    boolean hasHeader,
    List<String> names,
    int rowsSeen) {
  /** The delimiter of a workbook. */
  static final char CELLS = 0;

  private static final int HEAD_RECORDS = 100;
  private static final int HEAD_CHARACTERS = 1 << 20;

  /** Numbers, dates and times, which a header has few of. */
  private static final Pattern VALUE = Pattern.compile("[-+]?\\d[-\\d.,:/+TZ ]*");

  /** One way to read the first lines, and how well it fits them. */
  private record Candidate(
      TextLayout layout, List<@Nullable String> top, boolean wellNamed, long fitting) {
    int width() {
      return top.size();
    }

    /** Under names of the user's own, nothing would show that a row was taken for the header. */
    TextLayout confirmed(Path file, TextOptions options) {
      if (layout.hasHeader
          && options.flag("header").isEmpty()
          && !options.names().isEmpty()
          && !names(top, true, List.of()).equals(layout.names)) {
        throw new LockstepException(
            "%s: its first line may be a header or a row. After the file's name, write %s or %s"
                .formatted(file, options.adding("header=true"), options.adding("header=false")));
      }
      return layout;
    }
  }

  /** Empty if the file has no content. */
  static Optional<TextLayout> of(Path file, TextOptions options) throws IOException {
    if (WorkbookReader.reads(file)) {
      try (RecordReader reader = new WorkbookReader(file, options)) {
        List<List<@Nullable String>> head = new ArrayList<>();
        readHead(reader, head);
        int width = head.stream().mapToInt(List::size).max().orElse(0);
        head.forEach(record -> record.addAll(Collections.nCopies(width - record.size(), null)));
        return candidate(CELLS, head, options).map(best -> best.confirmed(file, options));
      }
    }
    char[] text = new char[HEAD_CHARACTERS];
    int length;
    try (Reader reader = DelimitedReader.open(file, options)) {
      length = IOUtils.read(reader, text);
    }
    List<Candidate> candidates = new ArrayList<>();
    boolean tabsFirst =
        options.dialect().hasBackslashEscapes()
            || Strings.CI.contains(file.getFileName().toString(), ".tsv");
    String delimiters =
        options
            .delimiter()
            .map(String::valueOf)
            .orElse(options.dialect() == TextDialect.BATCH ? "\t" : tabsFirst ? "\t,;|" : ",;\t|");
    RecordReader.Malformed failure = null;
    for (int i = 0; i < delimiters.length(); i++) {
      char delimiter = delimiters.charAt(i);
      List<List<@Nullable String>> head = new ArrayList<>();
      try {
        readHead(
            new DelimitedReader(new CharArrayReader(text, 0, length), options, delimiter, false),
            head);
      } catch (RecordReader.Malformed malformed) {
        // The lines before it may still show the layout, and a reading of the whole file then
        // reports it.
        failure = requireNonNullElse(failure, malformed);
      }
      candidate(delimiter, head, options).ifPresent(candidates::add);
    }
    if (candidates.isEmpty() && failure != null) {
      throw failure;
    }
    return candidates.stream()
        .max(
            Comparator.<Candidate, Boolean>comparing(each -> each.width() > 1)
                .thenComparing(Candidate::wellNamed)
                .thenComparing(Candidate::fitting)
                .thenComparing(each -> each.layout.delimiter == '\t')
                .thenComparing(Candidate::width))
        .map(best -> best.confirmed(file, options));
  }

  private static void readHead(RecordReader reader, List<List<@Nullable String>> head)
      throws IOException {
    for (var record = reader.next();
        record != null && head.size() < HEAD_RECORDS;
        record = reader.next()) {
      head.add(record);
    }
  }

  private static Optional<Candidate> candidate(
      char delimiter, List<List<@Nullable String>> head, TextOptions options) {
    int first =
        IntStream.range(0, head.size()).filter(i -> filled(head.get(i)) > 0).findFirst().orElse(-1);
    if (first < 0) {
      return Optional.empty();
    }
    boolean mayBeTitled =
        options.skip().isEmpty()
            && !options.dialect().mayLackHeader()
            && options.flag("header").orElse(true);
    int start = mayBeTitled ? headerAfterTitles(head).orElse(first) : first;
    List<@Nullable String> top = head.get(start);
    boolean hasHeader =
        options
            .flag("header")
            .orElse(
                !options.dialect().mayLackHeader()
                    || (isHeaderLike(top) && filled(top) == top.size()));
    List<List<@Nullable String>> rows = head.subList(start + (hasHeader ? 1 : 0), head.size());
    return Optional.of(
        new Candidate(
            new TextLayout(
                delimiter,
                hasHeader
                    && delimiter != CELLS
                    && top.size() > 1
                    && top.stream().skip(1).allMatch(name -> name != null && name.startsWith(" ")),
                hasHeader ? start : 0,
                hasHeader,
                names(top, hasHeader, options.names()),
                (int) rows.stream().filter(row -> filled(row) > 0).count()),
            top,
            hasHeader && isHeaderLike(top),
            rows.stream().filter(row -> row.size() == top.size()).count() - start));
  }

  /**
   * A title fills few of the columns that most lines have. It counts as one only if names follow
   * it.
   */
  private static Optional<Integer> headerAfterTitles(List<List<@Nullable String>> head) {
    Map<Integer, Long> widths =
        head.stream()
            .filter(record -> filled(record) > 0)
            .collect(groupingBy(List::size, counting()));
    int width =
        Collections.max(
            widths.keySet(),
            Comparator.<Integer, Long>comparing(each -> requireNonNull(widths.get(each)))
                .thenComparing(each -> each));
    long most =
        head.stream()
            .filter(record -> record.size() == width)
            .mapToLong(TextLayout::filled)
            .max()
            .orElse(0);
    return IntStream.range(0, head.size())
        .boxed()
        .filter(i -> head.get(i).size() >= width - 1 && 2 * filled(head.get(i)) > most)
        .findFirst()
        .filter(i -> isHeaderLike(head.get(i)));
  }

  private static long filled(List<@Nullable String> record) {
    return record.stream().filter(StringUtils::isNotBlank).count();
  }

  private static boolean isHeaderLike(List<@Nullable String> record) {
    return record.stream().noneMatch(field -> field != null && VALUE.matcher(field).matches());
  }

  /** Whether the column got its name from its place. */
  static boolean isUnnamed(String name) {
    return name.matches("column\\d+");
  }

  private static List<String> names(
      List<@Nullable String> top, boolean hasHeader, List<String> given) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<String> names = new ArrayList<>();
    for (int i = 0; i < Math.max(top.size(), given.size()); i++) {
      String written =
          i < given.size() ? given.get(i) : hasHeader ? StringUtils.stripToEmpty(top.get(i)) : "";
      String name = written.isEmpty() ? "column" + i : written;
      for (int repeat = 1; !taken.add(name); repeat++) {
        name = written + "_" + repeat;
      }
      names.add(name);
    }
    return names;
  }
}
