package dev.lockstep.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.Ran;
import dev.lockstep.config.ConfigFile;
import dev.lockstep.testing.Launch;
import dev.lockstep.testing.Servers;
import dev.lockstep.testing.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gives the manifests to a real API server. It has no node, so no pod runs. */
@Tag("operations")
class ManifestsIT {
  private static final Path PROGRAMS = Servers.installed("kubernetes").resolve("bin");

  @TempDir Path folder;
  private final int port = Servers.freePort();

  private Launch kubectl(Object... arguments) {
    Launch launch =
        Launch.program(
            folder,
            Map.of("HOME", folder.toString(), "KUBECONFIG", "/dev/null"),
            Stream.concat(
                    Stream.of(
                        PROGRAMS.resolve("kubectl"),
                        "--server=https://127.0.0.1:" + port,
                        "--token=token",
                        "--insecure-skip-tls-verify"),
                    Stream.of(arguments))
                .toArray());
    launch.exit();
    return launch;
  }

  @Test
  void everyBaseIsValidAndKeepsToTheRestrictedPodStandard() throws Exception {
    KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
    keys.initialize(2048);
    Files.writeString(
        folder.resolve("key.pem"),
        "-----BEGIN PRIVATE KEY-----\n"
            + Base64.getMimeEncoder()
                .encodeToString(keys.generateKeyPair().getPrivate().getEncoded())
            + "\n-----END PRIVATE KEY-----\n");
    Files.writeString(folder.resolve("tokens.csv"), "token,admin,1,system:masters\n");
    String store = "http://127.0.0.1:" + Servers.freePort();
    try (Launch unusedStore =
            Launch.program(
                folder,
                Map.of(),
                PROGRAMS.resolve("etcd"),
                "--listen-client-urls=" + store,
                "--advertise-client-urls=" + store,
                "--listen-peer-urls=http://127.0.0.1:" + Servers.freePort());
        Launch server =
            Launch.program(
                folder,
                Map.of(),
                PROGRAMS.resolve("kube-apiserver"),
                "--etcd-servers=" + store,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=certificates",
                "--token-auth-file=tokens.csv",
                "--service-account-key-file=key.pem",
                "--service-account-signing-key-file=key.pem",
                "--service-account-issuer=lockstep",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--disable-admission-plugins=ServiceAccount")) {
      Waiting.until(
          "the server is ready",
          () -> !server.process.isAlive() || kubectl("get", "--raw=/readyz").exit() == 0);
      assertThat(server.process.isAlive()).as("%s", server).isTrue();
      // The newest definition that Maven has predates Flink 2. Later ones add the version's name.
      String definition =
          IOUtils.resourceToString(
                  "/META-INF/fabric8/flinkdeployments.flink.apache.org-v1.yml", UTF_8)
              .replace("v1_20", "v2_2");
      kubectl("create", "-f", Files.writeString(folder.resolve("definition.yaml"), definition))
          .exits(0);
      // kubectl wait fails on a definition that has no conditions yet.
      Waiting.until(
          "the definition is served", () -> kubectl("get", "flinkdeployments").exit() == 0);
      kubectl(
              "label",
              "namespace",
              "default",
              "pod-security.kubernetes.io/enforce=restricted",
              "pod-security.kubernetes.io/warn=restricted")
          .exits(0);

      for (String base : List.of("single", "web", "loads", "operator", "example")) {
        Launch applied = apply("-k", Path.of("k8s", base).toAbsolutePath()).exits(0);
        assertThat(applied.err()).as(base).isEmpty();
        JsonNode objects = Launch.json(applied.out());
        assertThat(objects.findParents("args"))
            .isNotEmpty()
            .allSatisfy(ManifestsIT::assertIsACommand);
        assertThat(objects.findParents("imagePullPolicy"))
            .allMatch(
                container ->
                    container.at("/resources/limits").size() == 2
                        && (container.has("livenessProbe") || base.equals("loads")));
        if (base.equals("example")) {
          assertThat(objects.findValues("configMap"))
              .hasSize(2)
              .allMatch(map -> map.path("name").asText().startsWith("lockstep-"));
          assertThat(objects.findValuesAsText("image"))
              .hasSize(2)
              .allMatch(image -> image.startsWith("my-registry/"));
        } else if (base.equals("operator")) {
          // The definition would let any pod through, so the template is tried as a pod.
          ObjectNode pod =
              (ObjectNode)
                  objects.at("/items").findParents("flinkVersion").get(0).path("podTemplate");
          pod.put("apiVersion", "v1").put("kind", "Pod").putObject("metadata").put("name", "flink");
          ((ObjectNode) pod.at("/spec/containers/0")).put("image", "flink");
          apply("-f", Files.writeString(folder.resolve("pod.json"), pod.toString())).exits(0);
        }
      }
      String misspelt =
          Files.readString(Path.of("k8s/operator/flink.yaml"))
              .replace("upgradeMode", "upgradeMood");
      assertThat(
              apply("-f", Files.writeString(folder.resolve("misspelt.yaml"), misspelt))
                  .exits(1)
                  .err())
          .contains("upgradeMood");
    }
    assertThat(
            ConfigFile.read(Path.of("k8s/example/lockstep.yaml"), variable -> "password")
                .operations()
                .ledger())
        .isNotNull();
  }

  private Launch apply(String option, Path what) {
    return kubectl("apply", "--dry-run=server", "--validate=strict", "--output=json", option, what);
  }

  /** The command gets as far as looking for its file. */
  private static void assertIsACommand(JsonNode container) {
    Ran.lockstep(
            container
                .path("args")
                .valueStream()
                .map(word -> word.asText().replace("/etc/lockstep/", "absent/"))
                .toArray())
        .isRefused("there is no config file");
  }
}
