package dev.lockstep.testing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.commons.codec.digest.DigestUtils;
import org.eclipse.aether.artifact.DefaultArtifact;

/** A Maven repository in a folder, and settings under which it stands for all others. */
public final class MavenMirror {
  public final Path settings;
  private final Path root;

  public MavenMirror(Path folder) throws IOException {
    root = folder.resolve("mirror");
    settings =
        Files.writeString(
            folder.resolve("settings.xml"),
            """
            <settings>
              <localRepository>%s</localRepository>
              <mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors>
            </settings>
            """
                .formatted(folder.resolve("local"), root.toUri()));
  }

  /** Returns its copy of the jar, whose name must be the one that Maven gives it. */
  @CanIgnoreReturnValue
  public Path serve(String coordinates, Path jar) throws IOException {
    DefaultArtifact artifact = new DefaultArtifact(coordinates);
    Path folder =
        Files.createDirectories(
            root.resolve(
                Path.of(
                    artifact.getGroupId().replace('.', '/'),
                    artifact.getArtifactId(),
                    artifact.getVersion())));
    Files.writeString(
        folder.resolve(jar.getFileName() + ".sha1"), new DigestUtils("SHA-1").digestAsHex(jar));
    return Files.copy(jar, folder.resolve(jar.getFileName()), StandardCopyOption.REPLACE_EXISTING);
  }
}
