package dev.lockstep.connector.redis;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.model.UnavailableException;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.resolver.DefaultAddressResolverGroup;
import java.io.File;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * Opens Lettuce's connections. None reconnects or sends a command again: the caller must know of a
 * loss.
 */
final class RedisConnectionFactory implements AutoCloseable {
  private static final Duration CONNECTING = Duration.ofSeconds(5);

  /** Its threads are daemons, and serve every deployment. */
  private static final ClientResources RESOURCES =
      ClientResources.builder()
          .addressResolverGroup(DefaultAddressResolverGroup.INSTANCE)
          .commandLatencyRecorder(CommandLatencyRecorder.disabled())
          .nettyCustomizer(
              new NettyCustomizer() {
                @Override
                public void afterChannelInitialized(Channel channel) {
                  RespChannel.install(channel.pipeline());
                }
              })
          .build();

  private final RedisUrlSettings settings;
  private final RedisClient client = RedisClient.create(RESOURCES);

  RedisConnectionFactory(RedisUrlSettings settings) {
    this.settings = settings;
    SslOptions.Builder tls = SslOptions.builder();
    settings.option("cacert").ifPresent(file -> tls.trustManager(new File(file)));
    settings
        .option("cert")
        .ifPresent(
            file ->
                tls.keyManager(
                    new File(file), new File(settings.option("key").orElse(file)), null));
    client.setOptions(
        ClientOptions.builder()
            .autoReconnect(false)
            .protocolVersion(ProtocolVersion.RESP2)
            .pingBeforeActivateConnection(false)
            .maintNotificationsConfig(MaintNotificationsConfig.disabled())
            .useHashIndexQueue(false)
            .timeoutOptions(TimeoutOptions.create())
            .socketOptions(SocketOptions.builder().connectTimeout(CONNECTING).build())
            .sslOptions(tls.build())
            .build());
  }

  /** A connection that has not logged in. */
  StatefulRedisConnection<String, String> connect(NodeAddress address) {
    return dial(address, () -> client.connect(StringCodec.ASCII, uri(address).build()));
  }

  /** One that has. */
  StatefulRedisPubSubConnection<byte[], byte[]> listen(NodeAddress address) {
    RedisURI.Builder uri = uri(address);
    String password = settings.endpoint().currentPassword();
    if (password != null) {
      uri.withAuthentication(requireNonNullElse(settings.endpoint().user(), "default"), password);
    }
    return dial(address, () -> client.connectPubSub(ByteArrayCodec.INSTANCE, uri.build()));
  }

  private RedisURI.Builder uri(NodeAddress address) {
    return RedisURI.Builder.redis(address.host(), address.port())
        .withSsl(settings.isEncrypted())
        .withVerifyPeer(
            SslVerifyMode.valueOf(
                settings.option("verify").orElse("full").toUpperCase(Locale.ROOT)))
        .withLibraryName("")
        .withLibraryVersion("")
        .withTimeout(settings.patience());
  }

  private <T> T dial(NodeAddress address, Supplier<T> connecting) {
    try {
      return connecting.get();
    } catch (RedisException failure) {
      boolean refused = ExceptionUtils.indexOfType(failure, ConnectException.class) >= 0;
      String message =
          "cannot reach the %s at %s: %s%s"
              .formatted(
                  settings.side(),
                  address,
                  ExceptionUtils.getRootCauseMessage(failure).replaceFirst("^\\w+: ", ""),
                  refused ? "" : settings.adviceOnTls());
      throw new UnavailableException(message, failure);
    }
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
