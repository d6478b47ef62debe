package dev.lockstep.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A Trino or Presto server of one node on the loopback address, with a catalog in memory. */
public final class LocalTrino implements AutoCloseable {
  private final int port = Servers.freePort();
  private final String engine;
  private final Launch server;

  public LocalTrino(String engine) throws IOException {
    Path folder = Servers.newFolder();
    this.engine = engine;
    boolean presto = engine.equals("presto");
    Path installed = Servers.installed(engine);
    Path home = installed.resolve("opt/" + engine + "-server");
    Files.createSymbolicLink(
        Files.createDirectories(folder.resolve("plugin")).resolve("memory"),
        home.resolve("plugin/memory"));
    Files.writeString(
        Files.createDirectories(folder.resolve("etc/catalog")).resolve("memory.properties"),
        "connector.name=memory\n");
    Files.writeString(
        folder.resolve("etc/config.properties"),
        """
        coordinator=true
        node-scheduler.include-coordinator=true
        node.environment=test
        node.bind-ip=127.0.0.1
        node.internal-address=127.0.0.1
        http-server.http.port=%d
        http-server.log.enabled=false
        discovery.uri=http://127.0.0.1:%1$d
        task.concurrency=1
        query.min-expire-age=5s
        """
                .formatted(port)
            + (presto ? "discovery-server.enabled=true\n" : ""));
    String java =
        "bin/java -Xmx3g -XX:+UseG1GC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m"
            + " -Djdk.attach.allowAttachSelf=true -Duser.timezone=Asia/Tehran"
            + " -Dconfig=etc/config.properties -cp \"$LIBRARIES/*\" "
            + (presto ? "com.facebook.presto.server.PrestoServer" : "io.trino.server.TrinoServer");
    // Presto has a port that binds every interface, so it gets a network of its own, and a socket
    // leads in.
    String script =
        !presto
            ? "exec \"$INSTALLED\"/" + java
            : """
            PATH=$INSTALLED/bin:$PATH:/usr/sbin
            socat TCP-LISTEN:$PORT,bind=127.0.0.1,fork,nodelay UNIX-CONNECT:socket &
            exec unshare --map-root-user --net sh -c 'ip link set lo up
            socat UNIX-LISTEN:socket,fork TCP:127.0.0.1:$PORT,nodelay &
            exec "$INSTALLED"/%s'
            """
                .formatted(java);
    server =
        Launch.program(
            folder,
            Map.of(
                "INSTALLED",
                installed.toString(),
                "LIBRARIES",
                home.resolve("lib").toString(),
                "PORT",
                Integer.toString(port)),
            "sh",
            "-c",
            script);
    Waiting.until(
        engine + " has started",
        () -> server.toString().contains("SERVER STARTED") || !server.process.isAlive());
    Servers.awaitAnswer(server, url("default"));
  }

  public String url(String schema) {
    return engine + "://tester@127.0.0.1:" + port + "/memory/" + schema;
  }

  @Override
  public void close() {
    server.process.descendants().forEach(ProcessHandle::destroyForcibly);
    server.close();
  }
}
