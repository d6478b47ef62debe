package dev.lockstep.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.config.Config;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.demo.LocalPostgres;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Engine;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Orders;
import dev.lockstep.testing.Scratch;
import dev.lockstep.testing.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Stream;

/** A database on both servers, whose tables a subscription each keeps alike. */
record Replica(String name, Scratch source, Scratch target, Path folder) {
  static final Duration PATIENCE = Duration.ofMinutes(20);

  static Replica named(String name) {
    Function<Side, Scratch> create =
        side -> {
          LocalPostgres server = Servers.postgres(side);
          server.execute("postgres", "CREATE DATABASE " + name);
          return new Scratch(Engine.POSTGRES, name, server.url(name), () -> server.connect(name));
        };
    return new Replica(
        name, create.apply(Side.SOURCE), create.apply(Side.TARGET), Servers.newFolder());
  }

  void add(String table, long rows) {
    Stream.of(source, target)
        .parallel()
        .forEach(
            side -> {
              Orders.BIGINT.create(side, table, rows);
              side.execute("CHECKPOINT");
            });
    source.execute("CREATE PUBLICATION %s FOR TABLE %1$s".formatted(table));
    target.execute(
        "CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION %s WITH (copy_data = false)"
            .formatted(subscription(table), source.url(), table));
  }

  String subscription(String table) {
    return name + "_copies_" + table;
  }

  /** Adds 1 to a column of the first so many rows, in transactions of 100. */
  void update(String table, long rows) {
    source.execute(
        """
        DO $$ BEGIN FOR n IN 0..%d BY 100 LOOP
          UPDATE %s SET quantity = quantity + 1 WHERE id > n AND id <= n + 100; COMMIT;
        END LOOP; END $$\
        """
            .formatted(rows - 100, table));
  }

  /** The config file of a watch of all the tables. */
  Path file(String watch) throws IOException {
    return Files.writeString(
        folder.resolve(watch + ".yaml"),
        """
        name: %1$s
        source: %2$s
        target: %3$s
        tables: [public.*]
        state-dir: %1$s
        kafka: {bootstrap-servers: "%4$s", topic: %1$s}
        """
            .formatted(watch, source.url(), target.url(), Servers.kafka().address()));
  }

  Config config(String watch) throws IOException {
    return ConfigFile.read(file(watch), variable -> null);
  }

  void reset(String watch) throws IOException {
    assertThat(Launch.run(folder, "reset", file(watch), "--yes").exit()).isZero();
  }

  void drop() {
    target
        .query("SELECT subname FROM pg_subscription")
        .forEach(subscription -> target.execute("DROP SUBSCRIPTION " + subscription));
    Stream.of(Side.values())
        .forEach(
            side ->
                Servers.postgres(side).execute("postgres", "DROP DATABASE " + name + " (FORCE)"));
  }
}
