package dev.lockstep.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Ran;
import dev.lockstep.model.Side;
import dev.lockstep.testing.Databases;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Watching;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("watch")
class PasswordsIT {
  private static final String PASSWORD = "s3cret:é";

  @RegisterExtension final Watching watch = new Watching();
  private final Databases db = watch.db;

  @BeforeEach
  void makeTables() {
    watch.replicatedTable();
  }

  /** Sets the password, and returns a URL without it. */
  private static String guarded(Side side, String database, String password) {
    return Servers.login(side, database, password).replace(":" + password + "@", "@");
  }

  private Launch diff(Map<String, String> environment, String url) {
    return Launch.start(watch.folder(), environment, "diff", url, "t", db.url(Side.TARGET), "t");
  }

  @Test
  void aCommandFindsThePasswordWherePeopleKeepIt() throws IOException {
    String url = guarded(Side.SOURCE, db.name, PASSWORD);
    assertThat(diff(Map.of(), url).exits(2).err()).contains("refused the login");
    diff(Map.of("PGPASSWORD", PASSWORD), url).exits(0);

    Path home = Files.createDirectory(watch.folder().resolve("home"));
    Files.setPosixFilePermissions(
        Files.writeString(
            home.resolve(".pgpass"),
            "# comment\nelsewhere:*:*:*:wrong\n127.0.0.1:*:*:guarded:"
                + PASSWORD.replace(":", "\\:")
                + "\n"),
        PosixFilePermissions.fromString("rw-------"));
    diff(Map.of("HOME", home.toString(), "PGPASSWORD", ""), url).exits(0);

    Files.writeString(watch.folder().resolve("secret"), "\ufeff" + PASSWORD + "\r\n");
    diff(Map.of("PGPASSWORD", "wrong"), url + "?password-file=secret").exits(0);
    Ran.lockstep("diff", url + "?password-file=absent", "t", db.url(Side.TARGET), "t")
        .isRefused("cannot read the password-file", "absent");
  }

  @Test
  void aWatchFollowsARotatedPasswordEvenIfTheFileIsLate() throws IOException {
    Path secret = Files.writeString(watch.folder().resolve("secret"), PASSWORD + "\n");
    for (Side side : Side.values()) {
      watch.set(
          side.toString(),
          "{url: '%s', password-file: secret}".formatted(guarded(side, db.name, PASSWORD)));
    }
    watch.startInSync();

    for (Side side : Side.values()) {
      guarded(side, db.name, "rotated");
      db.query(
          side, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'guarded'");
    }
    watch.awaitUnknown("refused the login");
    Files.writeString(secret, "rotated\n");
    db.target("DELETE FROM t WHERE id = 1");
    watch.awaitOpenInKafka("missing t 1");
    watch.expect("missing t 1");
  }
}
