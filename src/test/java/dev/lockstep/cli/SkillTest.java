package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SkillTest {
  private static final Path SKILL = Path.of("skills/compare/SKILL.md");

  @Test
  void itIsInstalledOverItselfButOverNoOtherSkill(@TempDir Path folder) throws IOException {
    Path installed = folder.resolve("compare/SKILL.md");
    Ran.lockstep("install-skill", folder).exits(0);
    Ran.lockstep("install-skill", folder).exits(0);
    assertThat(installed).hasSameTextualContentAs(SKILL);
    Files.writeString(installed, "mine");
    Ran.lockstep("install-skill", folder).isRefused("another skill");
    assertThat(installed).hasContent("mine");
  }

  @Test
  void everyCommandThatItTeachesParses() throws IOException {
    assertThat(
            Pattern.compile("lockstep ([a-z]+ [^`\n]+)").matcher(Files.readString(SKILL)).results())
        .hasSizeGreaterThan(6)
        .allSatisfy(
            command -> Main.commandLine(new Main(), "").parseArgs(command.group(1).split(" ", -1)));
  }
}
