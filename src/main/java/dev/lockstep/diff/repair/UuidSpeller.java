package dev.lockstep.diff.repair;

import dev.lockstep.compare.CanonicalText;
import dev.lockstep.compare.Comparison;
import dev.lockstep.model.Kind;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Row;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.TableReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Spells a UUID as the target's text column does in its last row. Every spelling compares as equal,
 * but the application would not find a row under another.
 */
final class UuidSpeller {
  private final Stores stores;
  private final Comparison comparison;
  private final Map<Integer, Optional<String>> samples = new HashMap<>();

  UuidSpeller(Stores stores, Comparison comparison) {
    this.stores = stores;
    this.comparison = comparison;
  }

  /** Any value but a UUID that is bound for a text column comes back as it is. */
  String respelled(int column, String value) {
    Projection.Field field = comparison.columns().get(column).field(Side.TARGET);
    if (field.comparedAs() != Kind.UUID
        || !field.column().kind().isString()
        || !CanonicalText.isUuid(value)) {
      return value;
    }
    return samples
        .computeIfAbsent(column, this::sample)
        .map(sample -> like(sample, value))
        .orElse(value);
  }

  private static String like(String sample, String uuid) {
    String dashed = CanonicalText.of(Kind.UUID, uuid);
    String lower = sample.contains("-") ? dashed : CanonicalText.bareUuid(dashed);
    return sample.equals(sample.toLowerCase(Locale.ROOT)) ? lower : lower.toUpperCase(Locale.ROOT);
  }

  private Optional<String> sample(int column) {
    Projection target = comparison.projection(Side.TARGET);
    Optional<String> value;
    if (comparison.wholeRowKey()) {
      // Not every column can be sorted, so a table with no key goes by this one alone.
      Projection alone =
          new Projection(
              target.table(), List.of(target.fields().get(column)), List.of(0), target.filter());
      value = stores.reader(Side.TARGET, alone).last().map(row -> row.get(0));
    } else {
      TableReader reader = stores.reader(Side.TARGET, target);
      List<Row> rows = new ArrayList<>();
      reader.last().ifPresent(key -> reader.fetch(List.of(comparison.keyOfParts(key)), rows::add));
      value = rows.stream().findFirst().map(row -> row.get(column));
    }
    return value.filter(CanonicalText::isUuid);
  }
}
