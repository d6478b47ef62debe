package dev.lockstep.addon;

import dev.lockstep.model.LockstepException;
import eu.maveniverse.maven.mima.context.Context;
import eu.maveniverse.maven.mima.context.ContextOverrides;
import eu.maveniverse.maven.mima.context.Runtimes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.jspecify.annotations.Nullable;

/**
 * Fetches jars as Maven would, through the user's mirrors, logins, proxies and local repository.
 */
public final class AddonInstaller implements AutoCloseable {
  private final Context maven;
  private final Consumer<String> progress;

  /** {@code settings} is null for the user's own {@code settings.xml}. */
  public AddonInstaller(@Nullable Path settings, Consumer<String> progress) {
    if (settings != null && !Files.isRegularFile(settings)) {
      throw new LockstepException("there is no file " + settings + ". Check --settings");
    }
    this.progress = progress;
    try {
      this.maven =
          Runtimes.INSTANCE
              .getRuntime()
              .create(
                  ContextOverrides.create()
                      .withUserSettings(true)
                      .withUserSettingsXmlOverride(settings)
                      .checksumPolicy(ContextOverrides.ChecksumPolicy.FAIL)
                      .build());
    } catch (IllegalStateException unreadable) {
      // The parser's message may quote a password.
      throw new LockstepException(
          "cannot read Maven's settings.xml. Check that it is well formed, or give --settings");
    }
  }

  /**
   * Adds the add-on of this name, or the one jar with these coordinates. Nothing is added unless
   * all of it is sound.
   */
  public void add(String name) {
    Optional<Addon> addon = Addon.named(name);
    if (addon.isEmpty() && !name.matches("[\\w-][\\w.-]*(:\\w[\\w.+-]*){2,4}")) {
      throw new LockstepException(
          "there is no add-on '%s'. Choose from %s, or give GROUP:ARTIFACT:VERSION"
              .formatted(name, StringUtils.join(Addon.values(), ", ")));
    }
    try {
      List<Artifact> fetched = new ArrayList<>();
      if (addon.isEmpty()) {
        fetched.add(fetch(name));
      } else {
        for (PinnedJar jar : PinnedJar.of(addon.get())) {
          fetched.add(verified(fetch(jar.coordinates()), jar));
        }
      }
      for (Artifact jar : fetched) {
        place(jar);
      }
      progress.accept(
          name
              + (fetched.isEmpty()
                  ? " came with this Lockstep"
                  : " is in " + Installation.drivers()));
    } catch (IOException failure) {
      throw new LockstepException(
          "cannot add to %s (%s). Set LOCKSTEP_DRIVERS to a folder that you may write"
              .formatted(Installation.drivers(), ExceptionUtils.getMessage(failure)),
          failure);
    }
  }

  private Artifact fetch(String coordinates) {
    progress.accept("fetching " + coordinates);
    try {
      return maven
          .repositorySystem()
          .resolveArtifact(
              maven.repositorySystemSession(),
              new ArtifactRequest(
                  new DefaultArtifact(coordinates), maven.remoteRepositories(), null))
          .getArtifact();
    } catch (ArtifactResolutionException failure) {
      throw new LockstepException(
          "cannot fetch %s: %s. Check the mirrors in Maven's settings.xml. On a machine with no network, use the full archive"
              .formatted(coordinates, ExceptionUtils.getRootCause(failure).getMessage()),
          failure);
    }
  }

  private static Artifact verified(Artifact jar, PinnedJar pinned) throws IOException {
    if (!PinnedJar.sha256(jar.getFile().toPath()).equals(pinned.sha256())) {
      throw new LockstepException(
          "%s does not have the checksum that Lockstep was built with, so nothing was added. Delete it, and check your repository"
              .formatted(jar.getFile()));
    }
    return jar;
  }

  /** The name has no version, so that a later Lockstep's jar replaces this one. */
  private static void place(Artifact jar) throws IOException {
    String name =
        StringUtils.stripEnd(
            String.join("-", jar.getGroupId(), jar.getArtifactId(), jar.getClassifier()), "-");
    Path folder = Files.createDirectories(Installation.drivers());
    Path draft = folder.resolve(name + "." + ProcessHandle.current().pid());
    Files.move(
        Files.copy(jar.getFile().toPath(), draft, StandardCopyOption.REPLACE_EXISTING),
        folder.resolve(name + ".jar"),
        StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() {
    maven.close();
  }
}
