package dev.lockstep.spi.derived;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.model.Column;
import dev.lockstep.model.Derivation;
import dev.lockstep.model.NameMatching;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.spec.Shard;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.Transforms;
import dev.lockstep.model.spec.UserSql;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsUntypedColumns;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * Describes both sides of a pair as they are compared: with their queries, their expressions and
 * their shards.
 */
public final class PairDescriber {
  private final Stores stores;
  private final TablePair pair;
  private final Transforms transforms;
  private final Map<Side, List<TableSchema>> bases = new EnumMap<>(Side.class);

  private PairDescriber(Stores stores, TablePair pair) {
    this.stores = stores;
    this.pair = pair;
    this.transforms = pair.scope().transforms();
    for (Side side : Side.values()) {
      bases.put(
          side,
          pair.shards(side).stream()
              .map(shard -> deriver(side, shard).base(transforms.on(side).query()))
              .toList());
    }
    Stream.of(Side.values()).forEach(this::readUntypedColumns);
  }

  private void readUntypedColumns(Side side) {
    if (stores.on(side) instanceof SupportsUntypedColumns store
        && pair.shards(side).size() == 1
        && transforms.on(side).query() == null) {
      TableSchema other = base(side.other());
      bases.put(
          side,
          List.of(
              store.readAgainst(
                  base(side),
                  new SupportsUntypedColumns.Counterpart(
                      other,
                      name -> other.column(renamed(side.other(), name)),
                      !pair.scope().key().isEmpty(),
                      !pair.scope().renames().isEmpty() || transforms.hasSql()))));
    }
  }

  public static PairDefinition describe(Stores stores, TablePair pair) {
    return new PairDescriber(stores, pair).definition();
  }

  private TableDeriver deriver(Side side, Shard shard) {
    return new TableDeriver(stores.servers(side).get(shard.server()), side, shard);
  }

  private TableSchema base(Side side) {
    return requireNonNull(bases.get(side)).get(0);
  }

  private PairDefinition definition() {
    Map<String, UserSql> forth = expectations(Side.SOURCE);
    Map<String, UserSql> back = expectations(Side.TARGET);
    Map<String, String> aliases = new LinkedHashMap<>();
    // A key and its way back are two pairs of columns, so the second needs a name of its own.
    for (String name : List.copyOf(back.keySet())) {
      UserSql way = requireNonNull(back.get(name));
      Optional<Column> stored = base(Side.SOURCE).column(name);
      if (stored.isPresent()
          && isInKey(name)
          && !isSame(way, forth.getOrDefault(stored.get().name(), way))) {
        String second =
            Stream.iterate("source_" + name, taken -> taken + "_")
                .filter(
                    free ->
                        Stream.of(Side.values())
                            .allMatch(side -> base(side).column(free).isEmpty()))
                .findFirst()
                .orElseThrow();
        back.remove(name);
        back.put(second, way);
        aliases.put(second, stored.get().name());
      }
    }
    return new PairDefinition(
        pair, derive(Side.SOURCE, forth, aliases), derive(Side.TARGET, back, Map.of()));
  }

  private static boolean isSame(UserSql one, UserSql other) {
    return StringUtils.deleteWhitespace(one.text())
        .equalsIgnoreCase(StringUtils.deleteWhitespace(other.text()));
  }

  private boolean isInKey(String column) {
    Stream<String> key =
        pair.scope().key().isEmpty()
            ? Stream.of(Side.values())
                .flatMap(side -> base(side).uniqueKeys().stream().limit(1))
                .flatMap(List::stream)
            : pair.scope().key().stream();
    return key.anyMatch(column::equalsIgnoreCase);
  }

  /** The side's expressions, each under the name that pairs it with the other side's column. */
  private Map<String, UserSql> expectations(Side side) {
    Map<String, UserSql> named = new LinkedHashMap<>();
    transforms
        .on(side)
        .expect()
        .forEach(
            (written, sql) -> {
              Optional<String> other =
                  base(side.other())
                      .column(written)
                      .map(Column::name)
                      .or(
                          () ->
                              NameMatching.matching(
                                      written,
                                      transforms.on(side.other()).expect().keySet(),
                                      name -> name)
                                  .stream()
                                  .findFirst());
              if (other.isPresent()) {
                String own = renamed(side, other.get());
                if (named.put(base(side).column(own).map(Column::name).orElse(own), sql) != null) {
                  throw sql.error(pair.on(side), written + " is expected twice. Keep one");
                }
              } else if (!pair.byWildcard()) {
                throw sql.error(
                    pair.on(side),
                    "the %s has no column %s. Choose from: %s"
                        .formatted(
                            side.other(),
                            written,
                            StringUtils.abbreviate(
                                base(side.other()).columns().stream()
                                    .map(Column::name)
                                    .collect(joining(", ")),
                                400)));
              }
            });
    return named;
  }

  /** This side's name for a column of the other. */
  private String renamed(Side side, String other) {
    return pair.scope().renames().entrySet().stream()
        .filter(
            names ->
                (side == Side.SOURCE ? names.getValue() : names.getKey()).equalsIgnoreCase(other))
        .map(names -> side == Side.SOURCE ? names.getKey() : names.getValue())
        .findFirst()
        .orElse(other);
  }

  private TableSchema derive(Side side, Map<String, UserSql> expect, Map<String, String> aliases) {
    List<Shard> shards = pair.shards(side);
    boolean ranked =
        !transforms.latestBy().isEmpty()
            && transforms.latestBy().stream().allMatch(name -> base(side).column(name).isPresent());
    if (shards.size() > 1) {
      ShardUnion.requireAlike(shards, requireNonNull(bases.get(side)), pair.scope().ignore());
    }
    List<Derivation.ShardTable> tables =
        IntStream.range(0, shards.size())
            .mapToObj(
                i ->
                    new Derivation.ShardTable(
                        shards.get(i),
                        deriver(side, shards.get(i))
                            .derive(
                                requireNonNull(bases.get(side)).get(i), expect, aliases, ranked)))
            .toList();
    return shards.get(0).label().isEmpty()
        ? tables.get(0).table()
        : ShardUnion.of(pair.on(side), tables);
  }
}
