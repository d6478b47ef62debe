package dev.lockstep;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.time.Clock;
import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.lockstep");
  private static final String[] PURE = ours("model compare spi plan bisect converge load");

  private static String[] ours(String packages) {
    return Stream.of(packages.split(" "))
        .map(name -> "dev.lockstep." + name + "..")
        .toArray(String[]::new);
  }

  @ParameterizedTest
  @CsvSource({
    "model, model",
    "compare, model",
    "spi, model",
    "plan, model compare spi config",
    "bisect, model compare spi",
    "converge, model compare",
    "load, model compare spi bisect",
    "sql, model compare spi",
    "stream, model",
    "jdbc, model compare spi sql",
    "connector, model compare spi sql jdbc stream",
    "api, model compare spi bisect diff",
    "diff, model compare spi plan bisect",
    "explain, model compare spi bisect diff",
    "repair, model compare spi plan diff",
    "keys, model compare spi plan bisect diff",
    "config, model",
    "report, model",
    "ledger, model spi load report",
    "job, model compare spi plan bisect diff converge load stream config report ledger",
    "web, model spi config report ledger job",
    "demo, model config report job web",
    "cli, model compare spi plan bisect diff explain repair keys load config report ledger job web"
        + " demo"
  })
  void aPackageKnowsOnlyThoseBelowIt(String name, String known) {
    classes()
        .that()
        .resideInAnyPackage(ours(name))
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(ours(name + " " + known))
                .or(resideOutsideOfPackage("dev.lockstep..")))
        .check(CODE);
  }

  @Test
  void packagesFormNoCycle() {
    SlicesRuleDefinition.slices()
        .matching("dev.lockstep.(*)..")
        .should()
        .beFreeOfCycles()
        .check(CODE);
  }

  @Test
  void theCoreTouchesNoFlinkJdbcThreadOrClock() {
    noClasses()
        .that()
        .resideInAnyPackage(PURE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.flink..", "java.sql..", "java.util.concurrent..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Thread.class, Clock.class)
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(Instant.class, "now")
        .check(CODE);
  }

  @Test
  void onlyTheJobAndTheStreamsKnowFlink() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ours("job stream"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.flink..")
        .check(CODE);
  }

  @Test
  void everyPackageIsCheckedForNulls() {
    assertThat(CODE)
        .allSatisfy(
            type ->
                assertThat(type.getPackage().isAnnotatedWith(NullMarked.class))
                    .as(type.getPackageName())
                    .isTrue());
  }
}
