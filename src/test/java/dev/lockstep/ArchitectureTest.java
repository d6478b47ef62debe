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
import java.util.stream.Collectors;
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
  private static final String[] PURE =
      ours("model compare spi plan diff.bisect watch.converge watch.inference watch.progress load");
  private static final int MAX_CLASSES = 32;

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
    "config, model",
    "report, model",
    "stream, model",
    "sql, model compare spi",
    "jdbc, model compare spi sql",
    "connector, model compare spi sql jdbc stream",
    "diff, model compare spi plan",
    "diff.bisect, model compare spi",
    "api, model compare spi diff",
    "load, model compare spi diff.bisect",
    "watch, model compare spi plan diff load config report",
    "watch.inference, model",
    "watch.converge, model compare watch.inference",
    "watch.pipeline, model compare spi plan config watch.notify",
    "watch.progress, model compare spi plan config watch.converge",
    "watch.ledger, model spi load config report",
    "job, model compare spi diff load stream config report watch",
    "demo, model config report watch job.runtime",
    "addon, model spi",
    "cli, model compare spi plan diff load config report watch job demo addon"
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
  void onlyTheJobKnowsFlink() {
    noClasses()
        .that()
        .resideOutsideOfPackages(ours("job"))
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.flink..")
        .check(CODE);
  }

  @Test
  void noPackageIsALongFlatList() {
    assertThat(
            CODE.stream()
                .filter(
                    type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .filter(type -> !type.getPackageName().contains(".connector."))
                .collect(
                    Collectors.groupingBy(type -> type.getPackageName(), Collectors.counting())))
        .allSatisfy(
            (name, classes) -> assertThat(classes).as(name).isLessThanOrEqualTo(MAX_CLASSES));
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
