package dev.lockstep.sql.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Type;
import dev.lockstep.spi.Checksum;
import dev.lockstep.spi.NativeHashInJava;
import dev.lockstep.spi.RowSelection;
import dev.lockstep.spi.TableReader;
import dev.lockstep.sql.Dialect;
import dev.lockstep.sql.FilteredTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.commons.lang3.mutable.MutableLong;
import org.jspecify.annotations.Nullable;

/** Sums a table's rows under another store's native hash, as they come in the binary protocol. */
record ForeignHashSum(SqlReader reader, BinaryProtocol wire) implements TableReader.ForeignSum {
  private static final Set<Kind> AS_TEXT = Set.of(Kind.DATE, Kind.UUID, Kind.CHAR);

  @FunctionalInterface
  private interface Step {
    /** Returns the size of the value. */
    int take(ResultSet row) throws SQLException;
  }

  static boolean serves(Projection projection) {
    return projection.fields().stream()
        .allMatch(
            field -> {
              Type own = field.column().type();
              Type other = field.counterpart().type();
              return ClientSideRowHasher.formOf(own) == ClientSideRowHasher.Form.CANONICAL
                  ? AS_TEXT.stream().anyMatch(kind -> own.is(kind) && other.is(kind))
                  : ClientSideRowHasher.formOf(own) == ClientSideRowHasher.formOf(other);
            });
  }

  @Override
  public Checksum of(RowSelection.Ranges leaves, NativeHashInJava hash) {
    FilteredTable relation = reader.relation();
    List<Projection.Field> fields = relation.projection().fields();
    String selected =
        fields.stream()
            .map(
                field ->
                    switch (ClientSideRowHasher.formOf(field.column().type())) {
                      case WHOLE, REAL, MOMENT -> relation.value(field.column());
                      case DECIMAL, UTF_8, CANONICAL ->
                          wire.asText(field, relation.value(field.column()));
                    })
            .collect(joining(", "));
    List<Step> steps =
        IntStream.range(0, fields.size())
            .mapToObj(field -> step(field, fields.get(field).column().type(), hash))
            .toList();
    MutableLong rows = new MutableLong();
    MutableLong sum = new MutableLong();
    reader
        .database()
        .throttled(
            "rows of " + relation.projection().table().name(),
            () -> {
              reader
                  .database()
                  .streamBinary(
                      reader.ranges().settings(),
                      reader.ranges().rows(selected, leaves),
                      row -> {
                        long bytes = 64L * steps.size();
                        for (Step step : steps) {
                          bytes += step.take(row);
                        }
                        rows.increment();
                        sum.add(hash.endRow());
                        return bytes;
                      });
              return rows.longValue();
            });
    return new Checksum(rows.longValue(), sum.longValue());
  }

  private Step step(int field, Type type, NativeHashInJava hash) {
    ClientSideRowHasher.Form form = ClientSideRowHasher.formOf(type);
    Consumer<byte[]> add =
        switch (form) {
          case WHOLE -> {
            ToLongFunction<byte[]> whole = wire.whole(type);
            yield value -> hash.addWhole(field, whole.applyAsLong(value));
          }
          case REAL -> value -> hash.addReal(field, wire.real(value));
          case MOMENT -> {
            BinaryProtocol.Moment moment =
                (year, month, day, micros) -> hash.addMoment(field, year, month, day, micros);
            yield value -> wire.moment(value, moment);
          }
          case DECIMAL, UTF_8, CANONICAL -> value -> hash.addText(field, value);
        };
    Dialect.Decoder decoder = reader.relation().dialect().decoder(type);
    return row -> {
      byte[] value =
          form == ClientSideRowHasher.Form.CANONICAL
              ? utf8(decoder.read(row, field + 1))
              : row.getBytes(field + 1);
      if (value == null) {
        hash.addNull(field);
        return 0;
      }
      add.accept(value);
      return value.length;
    };
  }

  private static byte @Nullable [] utf8(@Nullable String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }
}
