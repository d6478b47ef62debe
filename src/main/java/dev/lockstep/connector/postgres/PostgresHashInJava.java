package dev.lockstep.connector.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.spi.NativeHashInJava;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * {@link PostgresHash}, step for step. Where the two disagree, as on a big-endian server, sums
 * differ and the rows are compared another way.
 */
final class PostgresHashInJava implements NativeHashInJava {
  private static final long EPOCH_DAY = LocalDate.of(2000, 1, 1).toEpochDay();
  private static final long MICROS_A_DAY = 86_400_000_000L;
  private static final Pattern UUID_TEXT =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  /**
   * A date is hashed in an array, whose hash is this plus its element's, or this alone for NULL.
   */
  private static final long ARRAY_OF_ONE = 31;

  /** How a field is hashed. */
  enum Form {
    BOOLEAN,
    SMALL_INTEGER,
    INTEGER,
    NUMERIC,
    FLOAT,
    TEXT,
    MOMENT,
    DATE,
    UUID
  }

  /** {@code drawn} are the numbers in its SQL, in their order. The last stands for NULL. */
  record Field(Form form, List<Long> drawn) {}

  private final Lookup3 lookup = new Lookup3();
  private final Form[] forms;
  private final long[][] drawn;
  private byte[] digits = new byte[64];
  private long row;

  PostgresHashInJava(List<Field> fields) {
    this.forms = fields.stream().map(Field::form).toArray(Form[]::new);
    this.drawn =
        fields.stream()
            .map(field -> field.drawn().stream().mapToLong(Long::longValue).toArray())
            .toArray(long[][]::new);
  }

  @Override
  public void addNull(int field) {
    row ^= forms[field] == Form.DATE ? ARRAY_OF_ONE : fromEnd(field, 0);
  }

  private long fromEnd(int field, int back) {
    return drawn[field][drawn[field].length - 1 - back];
  }

  /** For a value that PostgreSQL's column cannot hold, and that must match no other. */
  private void addUnmatched(int field) {
    row ^= lookup.ofInt(field, fromEnd(field, 0));
  }

  @Override
  public void addWhole(int field, long value) {
    long[] own = drawn[field];
    if (forms[field] == Form.INTEGER) {
      row ^= lookup.ofFolded(value, own[0] ^ value);
    } else if (forms[field] == Form.SMALL_INTEGER && value == (int) value) {
      row ^= lookup.ofInt((int) value, own[0]);
    } else if (forms[field] == Form.BOOLEAN && (value == 0 || value == 1)) {
      row ^= own[value == 1 ? 0 : 1];
    } else {
      addUnmatched(field);
    }
  }

  @Override
  public void addReal(int field, double value) {
    row ^= ofDouble(value, drawn[field][0]);
  }

  private long ofDouble(double value, long seed) {
    return value == 0 ? seed : lookup.ofBits(Double.doubleToLongBits(value), seed);
  }

  @Override
  public void addMoment(int field, int year, int month, int day, long microsOfDay) {
    if (!isDate(year, month, day)) {
      addUnmatched(field);
      return;
    }
    long micros =
        (LocalDate.of(year, month, day).toEpochDay() - EPOCH_DAY) * MICROS_A_DAY + microsOfDay;
    row ^=
        lookup.ofFolded(
            micros,
            micros >= 0
                ? lookup.ofFolded(micros >>> 32 << 32, drawn[field][0])
                : ofDouble((micros + EPOCH_DAY * MICROS_A_DAY) / 1e6, drawn[field][1]));
  }

  private static boolean isDate(int year, int month, int day) {
    return year >= 1
        && year <= 9999
        && month >= 1
        && month <= 12
        && day >= 1
        && day <= Month.of(month).length(Year.isLeap(year));
  }

  @Override
  public void addText(int field, byte[] value) {
    switch (forms[field]) {
      case NUMERIC -> addNumeric(field, value);
      case DATE -> addDate(field, new String(value, UTF_8));
      case UUID -> addUuid(field, new String(value, UTF_8));
      default -> row ^= lookup.ofBytes(value, value.length, drawn[field][0]);
    }
  }

  private void addDate(int field, String text) {
    int[] parts =
        Stream.of(StringUtils.splitPreserveAllTokens(text, '-'))
            .mapToInt(NumberUtils::toInt)
            .toArray();
    if (parts.length == 3 && isDate(parts[0], parts[1], parts[2])) {
      row ^=
          ARRAY_OF_ONE
              + lookup.ofInt(
                  (int) (LocalDate.of(parts[0], parts[1], parts[2]).toEpochDay() - EPOCH_DAY),
                  drawn[field][0]);
    } else {
      addUnmatched(field);
    }
  }

  private void addUuid(int field, String text) {
    if (UUID_TEXT.matcher(text).matches()) {
      row ^= lookup.ofBytes(HexFormat.of().parseHex(text.replace("-", "")), 16, drawn[field][0]);
    } else {
      addUnmatched(field);
    }
  }

  /**
   * The server hashes a number's digits in base 10,000, without the zeros at either end, and adds
   * the place of the first.
   */
  private void addNumeric(int field, byte[] text) {
    int from = text.length > 0 && text[0] == '-' ? 1 : 0;
    int point =
        ArrayUtils.contains(text, (byte) '.') ? ArrayUtils.indexOf(text, (byte) '.') : text.length;
    int wholeGroups = (point - from + 3) / 4;
    int groups = wholeGroups + (text.length - point + 2) / 4;
    digits = digits.length < 2 * groups ? new byte[2 * groups] : digits;
    int weight = wholeGroups - 1;
    int written = 0;
    int significant = 0;
    for (int group = 0; group < groups; group++) {
      int start = point + 4 * (group - wholeGroups) + (group < wholeGroups ? 0 : 1);
      int number = 0;
      for (int at = start; at < start + 4; at++) {
        int digit = at < from || at >= text.length ? 0 : text[at] - '0';
        if (digit < 0 || digit > 9) {
          addUnmatched(field);
          return;
        }
        number = number * 10 + digit;
      }
      if (number == 0 && written == 0) {
        weight--;
      } else {
        digits[written++] = (byte) number;
        digits[written++] = (byte) (number >> 8);
        significant = number == 0 ? significant : written;
      }
    }
    long seed = fromEnd(field, 1);
    row ^=
        significant == 0
            ? lookup.ofInt(0, seed - 1)
            : lookup.ofInt(from == 1 ? -1 : 1, lookup.ofBytes(digits, significant, seed) ^ weight);
  }

  @Override
  public long endRow() {
    long hash = lookup.ofInt(0, row);
    row = 0;
    return hash;
  }
}
