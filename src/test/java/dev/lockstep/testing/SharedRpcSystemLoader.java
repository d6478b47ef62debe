package dev.lockstep.testing;

import java.lang.reflect.Proxy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.rpc.RpcSystemLoader;
import org.apache.flink.runtime.rpc.pekko.PekkoRpcSystemLoader;

/**
 * Lets all the Flinks of one JVM share Pekko's classes, which each would otherwise unpack and load
 * anew.
 */
public final class SharedRpcSystemLoader implements RpcSystemLoader {
  private static final RpcSystem SHARED =
      new PekkoRpcSystemLoader()
          .loadRpcSystem(
              new Configuration().set(CoreOptions.TMP_DIRS, Servers.newFolder().toString()));

  @Override
  public int getLoadPriority() {
    return Integer.MIN_VALUE;
  }

  @Override
  public RpcSystem loadRpcSystem(Configuration settings) {
    return (RpcSystem)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {RpcSystem.class},
            (proxy, method, arguments) ->
                method.getName().equals("close") ? null : method.invoke(SHARED, arguments));
  }
}
