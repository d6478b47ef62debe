package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Fingerprint;
import dev.lockstep.model.Secret;
import dev.lockstep.model.Side;
import dev.lockstep.model.StoredText;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.MaxLoad;
import dev.lockstep.model.spec.SweepWindow;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.model.spec.TableSpec;
import java.io.Serial;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A config file.
 *
 * @param stateDirectory an absolute path
 * @param unstreamed the sides whose change streams the user does not want read
 * @param values whether findings may carry column values
 * @param heartbeat the table that holds the heartbeat row, on both sides
 */
public record Config(
    String name,
    Endpoint source,
    Endpoint target,
    Set<Side> unstreamed,
    List<TableSpec> tables,
    RoundSettings rounds,
    SweepSettings sweep,
    String stateDirectory,
    boolean values,
    @Nullable String heartbeat,
    Pipeline pipeline,
    @Nullable Kafka kafka,
    Billing billing,
    @Nullable Loading loading,
    Operations operations,
    Safeguards safeguards)
    implements Serializable {
  /**
   * What the user has said of the pipeline that makes the copy.
   *
   * @param lanes the most lanes over which it spreads one table's keys
   * @param ordered whether it applies all tables' changes in commit order, so that a heartbeat is
   *     exact
   * @param maxDelay the time after which a change that has not arrived never will
   */
  public record Pipeline(
      int lanes,
      boolean ordered,
      @Nullable Duration maxDelay,
      @Nullable String positionQuery,
      @Nullable Connect connect)
      implements Serializable {
    public static final Pipeline UNKNOWN = new Pipeline(64, false, null, null, null);
  }

  /** Debezium and a sink in Kafka Connect. The URL holds no login. */
  public record Connect(
      String url,
      @Nullable String user,
      @Nullable Secret password,
      String source,
      String sink,
      Kafka brokers)
      implements Serializable {}

  /**
   * The checks that a user can loosen.
   *
   * @param maxWalBytes the log that a slot may keep before a running watch gives it up
   * @param allowEmptyTables whether a filter that leaves no row may give a verdict
   * @param trustedLogs the sides on which, by the user's word, no write bypasses the log
   * @param acceptedDifferences the names of the schemas' differences that are meant
   */
  public record Safeguards(
      long maxWalBytes,
      boolean allowEmptyTables,
      Set<Side> trustedLogs,
      List<String> acceptedDifferences)
      implements Serializable {
    public static final Safeguards DEFAULT = new Safeguards(10L << 30, false, Set.of(), List.of());
  }

  /**
   * What a watch that runs for long needs.
   *
   * @param ledger the PostgreSQL database that holds the ledgers, or null for the state folder
   * @param retention how long resolved findings and history are kept
   */
  public record Operations(@Nullable Endpoint ledger, Duration retention, @Nullable Webhook webhook)
      implements Serializable {
    public static final Operations DEFAULT = new Operations(null, Duration.ofDays(7), null);
  }

  /** Where changes of verdict are posted. An unknown one must last {@code unknownAfter} first. */
  public record Webhook(Secret url, Duration unknownAfter) implements Serializable {}

  /** How a watch spares the tables that have a side in BigQuery. */
  public record Billing(long bytesPerDay, Duration roundsEvery, Duration sweepEvery)
      implements Serializable {}

  /**
   * What is loaded into BigQuery.
   *
   * @param every the longest that a watch lets new keys wait
   * @param repair whether a watch replaces the ranges in which it finds drift
   */
  public record Loading(
      Endpoint dataset,
      List<TableSpec> tables,
      int batchRows,
      Duration every,
      boolean repair,
      @Nullable Migbq migbq)
      implements Serializable {
    static final int BATCH_ROWS = 1_000_000;
    static final Duration EVERY = Duration.ofMinutes(2);
  }

  /** Where migbq keeps its progress. */
  public record Migbq(Endpoint database, String table, String logTable) implements Serializable {}

  /** When a doubt becomes a finding. */
  public record RoundSettings(Duration grace, int confirm, Duration maxLag, int maxOpen)
      implements Serializable {}

  /** How sweeps run. {@code fingerprint} is null to choose for each table. */
  public record SweepSettings(
      Duration every,
      Duration unstreamedEvery,
      @Nullable Fingerprint fingerprint,
      long maxRowsPerSecond,
      MaxLoad maxLoad,
      SweepWindow window)
      implements Serializable {}

  /** Where findings go. The properties may hold secrets, so {@link #toString} leaves them out. */
  public record Kafka(String bootstrapServers, String topic, Map<String, String> properties)
      implements Serializable {
    @Override
    public String toString() {
      return "Kafka at " + bootstrapServers;
    }

    @Serial
    private Object writeReplace() {
      return new InTransit(bootstrapServers, topic, Secret.ofValues(properties));
    }

    private record InTransit(String servers, String topic, Map<String, Secret> properties)
        implements Serializable {
      @Serial
      private Object readResolve() {
        return new Kafka(servers, topic, Secret.revealed(properties));
      }
    }
  }

  /** All that decides what a verdict is about. It holds no secret. */
  public String scope() {
    return Stream.of(source, target).map(Endpoint::address).toList()
        + " "
        + StoredText.ofTables(tables)
        + " "
        + heartbeat
        + (loading == null
            ? ""
            : " " + loading.dataset() + " " + StoredText.ofTables(loading.tables()));
  }

  /**
   * The name under which the watch keeps its slot on one of a side's servers. Two of them may share
   * a host, where slots must differ.
   */
  public String nameOn(Side side, int server) {
    return server == 0
        ? name
        : name
            + "_"
            + UUID.nameUUIDFromBytes(on(side).servers().get(server).address().getBytes(UTF_8))
                .toString()
                .substring(0, 6);
  }

  /** False if the only target is the dataset that is loaded. */
  public boolean hasOtherTarget() {
    return loading == null
        || !(target.isBilled() && target.toString().equals(loading.dataset().toString()));
  }

  /** Whether the pair's target is a copy that Lockstep loads. */
  public boolean loads(TablePair pair) {
    return !hasOtherTarget() || TablePair.isBeside(pair.target());
  }

  /** A finding as it may be shown. It may be older than {@code values: false}. */
  public Finding shown(Finding finding) {
    return values || finding.kind() == Finding.Type.SCHEMA ? finding : finding.withoutValues();
  }

  public StateDirectory state() {
    return new StateDirectory(Path.of(stateDirectory));
  }

  public Endpoint on(Side side) {
    return side == Side.SOURCE ? source : target;
  }
}
