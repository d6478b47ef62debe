package dev.lockstep.compare;

import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.Kind;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Projection;
import dev.lockstep.model.Side;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.model.spec.UserSql;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * Checks that a comparison can do what the user's queries, expressions and {@code latest-by} ask
 * for.
 */
final class TransformChecks {
  private TransformChecks() {}

  /** Fails if a query lacks a column, or if SQL makes one that cannot be compared. */
  static void requirePartner(PairDefinition definition, ColumnMatching.Match unfit) {
    Transforms transforms = definition.pair().scope().transforms();
    Column target = unfit.target();
    for (Side side : Side.values()) {
      Column own = side == Side.SOURCE ? unfit.source() : target;
      Optional<String> written =
          Optional.ofNullable(own)
              .flatMap(column -> definition.on(side).expression(column.name()))
              .map(Derivation.Expression::written);
      UserSql sql =
          transforms.on(side).expect().values().stream()
              .filter(each -> written.equals(Optional.of(each.text())))
              .findFirst()
              .orElse(transforms.on(side).query());
      if (sql != null) {
        throw sql.error(
            definition.pair().on(side),
            target != null
                ? ColumnPair.types(unfit.source(), target) + ", which cannot be compared. Cast it"
                : "the source has a column %s, and the target has only: %s. Check the names, or ignore it"
                    .formatted(
                        unfit.source().name(),
                        StringUtils.abbreviate(
                            definition.target().columns().stream()
                                .map(Column::name)
                                .collect(joining(", ")),
                            400)));
      }
    }
  }

  /**
   * The projection, with only the newest rows of each key if it has columns that tell which those
   * are.
   */
  static Projection latestOf(Projection rows, List<Column> order, boolean wholeRowKey) {
    if (order.isEmpty()) {
      return rows;
    }
    List<String> names = order.stream().map(Column::name).toList();
    String table = rows.table().name().toString();
    if (wholeRowKey || !Collections.disjoint(names, rows.keyNames())) {
      throw new LockstepException(
          table
              + ": latest-by needs a key that all versions of a row share. Name it with -k, or"
              + " under key in a config");
    } else if (rows.keyIsEnforced()) {
      return rows;
    }
    for (Column column : order) {
      if (!column.isScalar() || column.kind() == Kind.UNTYPED) {
        throw new LockstepException(
            "%s: column %s %s, so it cannot tell the latest row. Name a number, a time or a text, or cast it in a query"
                .formatted(
                    table,
                    column.name(),
                    column.kind() == Kind.UNTYPED ? "has no type" : "is " + column.declared()));
      }
    }
    return new Projection(
        rows.table()
            .keeping(
                new Derivation.Latest(
                    rows.keyNames(),
                    names,
                    rows.fields().stream().map(field -> field.column().name()).toList())),
        rows.fields(),
        rows.key(),
        rows.filter());
  }

  /** What a key that is an expression costs, where no index serves it. */
  static Optional<String> keyCost(Side side, Projection rows) {
    return Optional.of(
            "its key is an expression that no index serves on the %s, so every look-up of some"
                + " keys, as in a watch's round, reads the whole table, of about %,d rows. Index"
                + " the expression, or give the way back under %sexpect")
        .filter(
            unused ->
                rows.lookUpScans()
                    && rows.table().madeBy().base().stored()
                    && !rows.table().madeBy().base().indexes().isEmpty())
        .map(
            text ->
                String.format(
                    Locale.ROOT,
                    text,
                    side,
                    rows.table().estimatedRows(),
                    side == Side.SOURCE ? "target-" : ""));
  }
}
