package dev.lockstep.addon;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.FileUtils;

/**
 * A step of the build. It lays out the jars that the small archive has, and pins those of each
 * add-on.
 */
public final class SmallArchive {
  private static final Pattern NODE =
      Pattern.compile(
          "(?<indent>\\W+ )(?<omitted>\\()?(?<group>[^:]+):(?<id>[^:]+):[\\w-]+"
              + "(?::(?<classifier>[\\w.-]+))?:(?<version>[\\w.+-]+):(?<scope>[a-z]+)\\b.*");

  /** Only Flink's SQL and its profiler use these. */
  private static final Pattern UNUSED = Pattern.compile("(icu4j|async-profiler)-.*");

  /** Native code for anything but Linux and macOS on x86-64 and arm64. */
  private static final Pattern OTHER_PLATFORM =
      Pattern.compile(
          "(?i).*\\.dll|.*(bsd|aix|sunos|android|win32|ppc|s390|riscv|loongarch|mips|linux32|i386|/x86/|/arm(v\\d)?/).*\\.(so|a|dylib|jnilib)");

  private record Jar(String artifactId, String coordinates, String file) {}

  private final Map<String, Jar> jars = new HashMap<>();
  private final Map<String, Set<String>> needs = new HashMap<>();
  private final Set<String> direct = new LinkedHashSet<>();

  /**
   * Reads Maven's verbose tree, in which a library's own needs stand under only one of its users.
   */
  private SmallArchive(List<String> tree) {
    List<String> path = new ArrayList<>();
    for (String line : tree.subList(1, tree.size())) {
      Matcher node = NODE.matcher(line);
      if (!node.matches()) {
        throw new IllegalArgumentException("not a line of a dependency tree: " + line);
      }
      String classifier = node.group("classifier") == null ? "" : ":" + node.group("classifier");
      String name = node.group("group") + ":" + node.group("id") + ":jar" + classifier;
      path.subList(node.group("indent").length() / 3 - 1, path.size()).clear();
      if (!path.isEmpty()) {
        needs.computeIfAbsent(path.get(path.size() - 1), unused -> new HashSet<>()).add(name);
      } else if (node.group("scope").matches("compile|runtime")) {
        direct.add(name);
      }
      path.add(name);
      if (node.group("omitted") == null) {
        String version = node.group("version");
        jars.put(
            name,
            new Jar(
                node.group("id"),
                name + ":" + version,
                node.group("id") + "-" + version + classifier.replace(':', '-') + ".jar"));
      }
    }
  }

  /** Takes the build's folder. */
  public static void main(String[] arguments) throws IOException {
    Path build = Path.of(arguments[0]);
    new SmallArchive(Files.readAllLines(build.resolve("dependency-tree.txt")))
        .layOut(build.resolve("lib"), build.resolve("small"));
  }

  private void layOut(Path all, Path small) throws IOException {
    FileUtils.deleteDirectory(small.toFile());
    Path lib = Files.createDirectories(small.resolve("lib"));
    Set<Jar> core =
        closure(id -> Stream.of(Addon.values()).noneMatch(addon -> addon.artifactIds.contains(id)));
    List<String> pinned = new ArrayList<>();
    for (Addon addon : Addon.values()) {
      for (Jar jar : closure(addon.artifactIds::contains)) {
        if (!core.contains(jar) && Files.exists(all.resolve(jar.file))) {
          pinned.add(
              new PinnedJar(addon, jar.coordinates, PinnedJar.sha256(all.resolve(jar.file)))
                  .line());
        }
      }
    }
    Files.write(small.resolve(PinnedJar.LIST), pinned.stream().sorted().toList());
    for (String file :
        Stream.concat(core.stream().map(Jar::file), Stream.of("flink-shaded-guava31.jar"))
            .toList()) {
      if (!UNUSED.matcher(file).matches() && Files.exists(all.resolve(file))) {
        copyForOurPlatforms(all.resolve(file), lib.resolve(file));
      }
    }
  }

  /** The direct dependencies that have these artifact ids, and all that they need. */
  private Set<Jar> closure(Predicate<String> roots) {
    Set<String> found = new HashSet<>();
    Deque<String> next = new ArrayDeque<>(direct);
    next.removeIf(name -> !roots.test(requireNonNull(jars.get(name)).artifactId));
    while (!next.isEmpty()) {
      String name = next.pop();
      if (found.add(name)) {
        next.addAll(needs.getOrDefault(name, Set.of()));
      }
    }
    return found.stream().flatMap(name -> Stream.ofNullable(jars.get(name))).collect(toSet());
  }

  private static void copyForOurPlatforms(Path jar, Path copy) throws IOException {
    try (ZipFile whole = ZipFile.builder().setPath(jar).get()) {
      if (whole.stream().noneMatch(entry -> OTHER_PLATFORM.matcher(entry.getName()).matches())) {
        Files.copy(jar, copy);
        return;
      }
      try (ZipArchiveOutputStream kept = new ZipArchiveOutputStream(copy)) {
        whole.copyRawEntries(kept, entry -> !OTHER_PLATFORM.matcher(entry.getName()).matches());
      }
    }
  }
}
