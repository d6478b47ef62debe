package dev.lockstep.sql.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.ValueConversion;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Type;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.FilteredTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * Hashes rows as they come in an engine's binary protocol. Both sides give a field the same form,
 * and equal hashes mean equal rows. The reverse need not hold. For use by one thread.
 */
final class ClientSideRowHasher {
  enum Form {
    WHOLE,
    REAL,
    MOMENT,
    /** The digits, without the zeros that end a fraction. */
    DECIMAL,
    UTF_8,
    /** The canonical text, by way of a string. A key's columns have this form, as they are kept. */
    CANONICAL
  }

  /** Adds a column of the current row to the hash, and returns its size. */
  @FunctionalInterface
  private interface Step {
    int take(ResultSet row, int column) throws SQLException;
  }

  private final FilteredTable relation;
  private final BinaryProtocol wire;
  private final HashStream64 hash;
  private final List<Step> steps = new ArrayList<>();
  private final @Nullable String[] key;

  ClientSideRowHasher(FilteredTable relation, BinaryProtocol wire, long seed) {
    this.relation = relation;
    this.wire = wire;
    this.hash = Hashing.komihash5_0(seed).hashStream();
    this.key = new String[relation.projection().key().size()];
    for (int i = 0; i < relation.projection().fields().size(); i++) {
      steps.add(step(i));
    }
  }

  /** Not every engine can make a float's exact text in SQL. */
  static boolean serves(Projection projection) {
    return IntStream.range(0, projection.fields().size())
        .noneMatch(
            i ->
                form(projection, i) == Form.CANONICAL
                    && projection.fields().get(i).column().type().is(Kind.FLOAT));
  }

  private static Form form(Projection projection, int index) {
    Projection.Field field = projection.fields().get(index);
    Type own = field.column().type();
    Type other = field.counterpart().type();
    if (projection.key().contains(index) || formOf(own) != formOf(other)) {
      return Form.CANONICAL;
    }
    return formOf(own);
  }

  static Form formOf(Type type) {
    if (type.array()) {
      return Form.CANONICAL;
    }
    return switch (type.kind()) {
      case BOOLEAN -> Form.WHOLE;
      case INTEGER -> type.size() < Long.SIZE ? Form.WHOLE : Form.CANONICAL;
      case FLOAT -> Form.REAL;
      case TIMESTAMP, TIMESTAMP_WITH_ZONE -> Form.MOMENT;
      case DECIMAL -> Form.DECIMAL;
      case TEXT -> Form.UTF_8;
      default -> Form.CANONICAL;
    };
  }

  /** The list that the query must select. */
  String selected() {
    Projection projection = relation.projection();
    StringJoiner all = new StringJoiner(", ");
    for (int i = 0; i < projection.fields().size(); i++) {
      Projection.Field field = projection.fields().get(i);
      String value = relation.value(field.column());
      all.add(
          switch (form(projection, i)) {
            case WHOLE, REAL, MOMENT -> value;
            case DECIMAL, UTF_8, CANONICAL -> wire.asText(field, value);
          });
    }
    return all.toString();
  }

  /** Hands over the current row, and returns roughly its size. */
  long take(ResultSet row, TableReader.RowHashes out) throws SQLException {
    long bytes = 64L * steps.size();
    hash.reset();
    for (int i = 0; i < steps.size(); i++) {
      bytes += steps.get(i).take(row, i + 1);
    }
    out.accept(hash.getAsLong(), Row.of(key.clone()));
    return bytes;
  }

  private Step step(int index) {
    Projection.Field field = relation.projection().fields().get(index);
    return switch (form(relation.projection(), index)) {
      case WHOLE -> {
        ToLongFunction<byte[]> whole = wire.whole(field.column().type());
        yield ofBytes(value -> hash.putLong(whole.applyAsLong(value)));
      }
      case REAL -> ofBytes(value -> hash.putLong(Double.doubleToLongBits(wire.real(value) + 0.0)));
      case MOMENT -> {
        BinaryProtocol.Moment fields =
            (year, month, day, micros) ->
                hash.putInt((year * 16 + month) * 32 + day).putLong(micros);
        yield ofBytes(value -> wire.moment(value, fields));
      }
      case DECIMAL -> ofBytes(value -> putCounted(value, withoutZeros(value)));
      case UTF_8 -> ofBytes(value -> putCounted(value, value.length));
      case CANONICAL -> canonical(field, relation.projection().key().indexOf(index));
    };
  }

  private Step ofBytes(Consumer<byte[]> put) {
    return (row, column) -> {
      byte[] value = row.getBytes(column);
      hash.putBoolean(value == null);
      if (value == null) {
        return 0;
      }
      put.accept(value);
      return value.length;
    };
  }

  private void putCounted(byte[] bytes, int length) {
    hash.putInt(length).putBytes(bytes, 0, length);
  }

  private static int withoutZeros(byte[] number) {
    int end = number.length;
    if (ArrayUtils.contains(number, (byte) '.')) {
      while (number[end - 1] == '0') {
        end--;
      }
      end -= number[end - 1] == '.' ? 1 : 0;
    }
    return end;
  }

  private Step canonical(Projection.Field field, int placeInKey) {
    Dialect.Decoder decoder = relation.dialect().decoder(field.column().type());
    UnaryOperator<String> conversion = ValueConversion.ofValues(field);
    boolean arrays = field.column().type().array() || field.counterpart().type().array();
    Kind literals = arrays && field.comparedAs() != Kind.JSON ? Kind.TEXT : field.comparedAs();
    return (row, column) -> {
      String stored = decoder.read(row, column);
      String value = stored == null ? null : conversion.apply(stored);
      if (placeInKey >= 0) {
        key[placeInKey] = value;
      }
      if (value == null) {
        hash.putInt(-1);
        return 0;
      }
      String text = CanonicalText.of(literals, value);
      hash.putInt(text.length()).putChars(text);
      return value.length();
    };
  }
}
