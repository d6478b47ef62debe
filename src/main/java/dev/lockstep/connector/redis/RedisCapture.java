package dev.lockstep.connector.redis;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.lockstep.model.LockstepException;
import dev.lockstep.model.Projection;
import dev.lockstep.model.TableName;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.spi.Store;
import dev.lockstep.spi.replication.ChangeCapture;
import dev.lockstep.spi.replication.DoctorAdvice;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/**
 * Keyspace notifications keep nothing on a server. They leave some writes out, so a verdict always
 * needs a sweep too.
 */
record RedisCapture(Deployment deployment, NumberedDatabases databases) implements ChangeCapture {
  /**
   * What changes when a node has restarted, been emptied or been copied afresh, of which no
   * notification tells.
   */
  private static final List<String> TELLING =
      List.of(
          "run_id", "role", "sync_full", "cmdstat_flushall", "cmdstat_flushdb", "cmdstat_swapdb");

  @Override
  public Optional<String> absence(List<TableName> tables) {
    for (NodeAddress reader : deployment.layout().readers()) {
      NodeConnection link = deployment.link(reader);
      try {
        NotifySetting setting = NotifySetting.of(link);
        if (!setting.isEnough()) {
          return Optional.of(
              "%s does not notify of every write. On each node, run %s"
                  .formatted(link, setting.command()));
        }
        new NotificationSubscription(
                deployment,
                reader,
                tables.stream().map(NumberedDatabases::number).toList(),
                event -> {})
            .close();
      } catch (UnavailableException away) {
        throw away;
      } catch (LockstepException refused) {
        return Optional.of(refused.getMessage());
      }
    }
    return Optional.empty();
  }

  @Override
  public List<DoctorAdvice> examine(List<Projection> tables, boolean trusted) {
    return List.of(
        DoctorAdvice.of(
            DoctorAdvice.Level.OK,
            "the %s notifies of writes, from %s",
            deployment.settings().side(),
            StringUtils.join(deployment.layout().readers(), ", ")));
  }

  @Override
  public Map<TableName, Following> follow(List<Projection> tables) {
    List<TableName> names = tables.stream().map(table -> table.table().name()).distinct().toList();
    Following following = absence(names).isEmpty() ? Following.PARTLY : Following.SWEPT_ONLY;
    return names.stream().collect(toMap(name -> name, name -> following));
  }

  @Override
  public Map<TableName, String> stamps(Collection<TableName> tables) {
    String stamp =
        deployment.layout().nodes().stream()
            .map(node -> node + " " + stamp(deployment.link(node)))
            .collect(joining(" "));
    return databases.list().stream()
        .map(Store.Entry::name)
        .filter(tables::contains)
        .collect(toMap(name -> name, name -> stamp));
  }

  /** What the user may not ask is left to the sweeps. */
  private static String stamp(NodeConnection link) {
    StringBuilder stamp = new StringBuilder();
    try {
      Map<String, String> info = link.info("all");
      TELLING.forEach(
          field -> stamp.append(StringUtils.substringBefore(info.get(field), ',')).append(' '));
      stamp.append(NotifySetting.of(link).flags());
    } catch (UnavailableException away) {
      throw away;
    } catch (LockstepException refused) {
      stamp.append("refused");
    }
    return stamp.toString();
  }
}
