package dev.lockstep.connector.postgres;

import static java.util.stream.Collectors.toMap;

import dev.lockstep.api.Progress;
import dev.lockstep.model.Position;
import dev.lockstep.model.TableName;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.sql.Sql;
import dev.lockstep.sql.connection.Database;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The barrier of logical replication: how far the subscriber has confirmed its slot. */
final class SubscriptionBarrier implements Barrier {
  private static final String MEMBERS =
      """
      SELECT n, srsubid, bool_or(srsubstate <> 'r') AS copying
      FROM (TABLE tree UNION TABLE ancestor) AS family JOIN pg_subscription_rel ON srrelid = family.oid
      GROUP BY n, srsubid
      """;

  private static final String SUBSCRIPTIONS =
      """
      SELECT s.oid, subname, subslotname,
        (SELECT max(received_lsn) - '0/0' FROM pg_stat_subscription w WHERE w.subid = s.oid AND w.relid IS NULL) AS received
      FROM pg_subscription s
      """;

  private static final String SLOTS =
      """
      SELECT slot_name, confirmed_flush_lsn - '0/0' AS confirmed,
        CASE WHEN pg_is_in_recovery() THEN confirmed_flush_lsn ELSE pg_current_wal_insert_lsn() END - '0/0' AS written
      FROM pg_replication_slots WHERE database = current_database()
      """;

  /** {@code received} is 0 while the subscription has no worker. */
  record Subscribed(
      TableName table, String name, @Nullable String slot, boolean copying, long received) {}

  private record Member(TableName table, long subscription, boolean copying) {}

  private record Subscription(long oid, String name, @Nullable String slot, long received) {}

  private record Slot(String name, long confirmed, long written) {}

  private final Database source;
  private final Database target;

  private final CatalogCache<List<Member>> members;

  SubscriptionBarrier(Database source, Database target) {
    this.members =
        new CatalogCache<>(
            target, "pg_namespace", "pg_class", "pg_inherits", "pg_subscription_rel");
    this.source = source;
    this.target = target;
  }

  @Override
  public Map<TableName, Progress> progress(Collection<TablePair> pairs) {
    // The states are read first: a slot's position speaks for a table only once the table is ready.
    List<TableName> tables = pairs.stream().map(TablePair::target).toList();
    List<Subscribed> subscribed =
        subscriptionsOf(target, members.get(tables, () -> members(target, tables)));
    if (subscribed.isEmpty()) {
      return Map.of();
    }
    List<Slot> slots =
        source.list(
            Sql.of(SLOTS),
            row ->
                new Slot(
                    row.getString("slot_name"), row.getLong("confirmed"), row.getLong("written")));

    Map<TableName, Progress> progress = new HashMap<>();
    for (Subscribed each : subscribed) {
      // A slot of the same name may feed another subscriber, as in a chain. Then this subscriber
      // reads another server's log, and its own position keeps that slot from vouching for it.
      Optional<Position> applied =
          slots.stream()
              .filter(slot -> slot.name().equals(each.slot()) && each.received() <= slot.written())
              .map(
                  slot ->
                      new Position(
                          each.received() == 0
                              ? slot.confirmed()
                              : Math.min(slot.confirmed(), each.received())))
              .findFirst();
      if (applied.isPresent() || each.copying()) {
        progress.merge(
            each.table(),
            new Progress(
                applied.orElse(Position.NONE), each.copying(), "subscription " + each.name()),
            Progress::slower);
      }
    }
    return progress;
  }

  static List<Subscribed> subscriptions(Database target, List<TableName> tables) {
    return subscriptionsOf(target, members(target, tables));
  }

  private static List<Member> members(Database target, List<TableName> tables) {
    return target.list(
        PostgresCatalog.about(tables, MEMBERS),
        row ->
            new Member(
                tables.get(row.getInt("n") - 1),
                row.getLong("srsubid"),
                row.getBoolean("copying")));
  }

  private static List<Subscribed> subscriptionsOf(Database target, List<Member> members) {
    if (members.isEmpty()) {
      return List.of();
    }
    Map<Long, Subscription> all =
        target
            .list(
                Sql.of(SUBSCRIPTIONS),
                row ->
                    new Subscription(
                        row.getLong("oid"),
                        row.getString("subname"),
                        row.getString("subslotname"),
                        row.getLong("received")))
            .stream()
            .collect(toMap(Subscription::oid, each -> each));
    return members.stream()
        .flatMap(
            member ->
                Stream.ofNullable(all.get(member.subscription()))
                    .map(
                        each ->
                            new Subscribed(
                                member.table(),
                                each.name(),
                                each.slot(),
                                member.copying(),
                                each.received())))
        .toList();
  }
}
