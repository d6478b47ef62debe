package dev.lockstep.connector.redis;

import dev.lockstep.model.Endpoint;
import dev.lockstep.model.Side;
import dev.lockstep.spi.Connector;
import dev.lockstep.spi.Library;
import dev.lockstep.spi.Store;
import java.util.List;
import java.util.Optional;

/** Redis and Valkey. One connection to each node serves any number of threads. */
public final class RedisConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("redis", "rediss");
  }

  @Override
  public Store open(Side side, Endpoint endpoint, int connections) {
    return new RedisStore(new Deployment(new RedisUrlSettings(side, endpoint)));
  }

  @Override
  public Optional<Library> library() {
    return Optional.of(
        new Library("io.lettuce.core.RedisClient", "io.lettuce:lettuce-core:7.9.0.RELEASE"));
  }
}
