package dev.lockstep.watch.pipeline;

import dev.lockstep.config.Config;
import dev.lockstep.spi.Stores;
import dev.lockstep.spi.SupportsQueries;
import dev.lockstep.spi.replication.Barrier;
import dev.lockstep.spi.replication.SupportsPipelines;
import java.util.Map;

/**
 * The barrier that a config names under {@code pipeline}. It has a word for every table, if only
 * why it has no position.
 */
public interface PipelineBarrier extends Barrier, AutoCloseable {
  /**
   * One that has no word for any table, if the config names none. It fails if the stores cannot
   * serve it.
   */
  static PipelineBarrier of(Config config, Stores stores) {
    Config.Connect connect = config.pipeline().connect();
    String query = config.pipeline().positionQuery();
    if (connect != null) {
      return new ConnectBarrier(
          connect, SupportsPipelines.require(stores.source()), config.target());
    }
    return query == null
        ? pairs -> Map.of()
        : new QueryBarrier(
            query,
            SupportsPipelines.require(stores.source()),
            SupportsQueries.require(stores.target()));
  }

  @Override
  default void close() {}
}
