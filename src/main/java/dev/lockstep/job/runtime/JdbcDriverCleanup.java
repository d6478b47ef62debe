package dev.lockstep.job.runtime;

import java.sql.DriverManager;
import java.sql.SQLException;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A JDBC driver registers itself with the JVM, which would then keep the classes of every job that
 * a TaskManager has run, until it has no room for more.
 */
public final class JdbcDriverCleanup {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcDriverCleanup.class);

  private JdbcDriverCleanup() {}

  public static void afterJob(RuntimeContext task) {
    ClassLoader own = JdbcDriverCleanup.class.getClassLoader();
    if (own != RuntimeContext.class.getClassLoader()) {
      task.registerUserCodeClassLoaderReleaseHookIfAbsent(
          "lockstep-drivers",
          () ->
              DriverManager.drivers()
                  .filter(driver -> driver.getClass().getClassLoader() == own)
                  .forEach(JdbcDriverCleanup::deregister));
    }
  }

  private static void deregister(java.sql.Driver driver) {
    try {
      DriverManager.deregisterDriver(driver);
    } catch (SQLException failure) {
      LOG.warn("A driver could not be released", failure);
    }
  }
}
