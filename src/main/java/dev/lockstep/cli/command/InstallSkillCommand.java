package dev.lockstep.cli.command;

import dev.lockstep.addon.Installation;
import dev.lockstep.cli.ExitStatus;
import dev.lockstep.cli.output.Console;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "install-skill",
    description = "Install the /compare skill, which teaches a coding agent to use Lockstep.")
public final class InstallSkillCommand implements Callable<Integer> {
  private static final String TITLE = "# Compare data with Lockstep";

  @Parameters(
      arity = "0..1",
      paramLabel = "FOLDER",
      description = "The agent's folder of skills (default: ~/.claude/skills).")
  Path skills =
      Path.of(
          StringUtils.defaultIfEmpty(System.getenv("HOME"), System.getProperty("user.home")),
          ".claude",
          "skills");

  @Override
  public Integer call() {
    Path file = skills.resolve("compare/SKILL.md");
    try {
      if (Files.exists(file) && !Files.readString(file).contains(TITLE)) {
        throw new LockstepException(
            file
                + " is another skill, so it will not be replaced. Move it, or name another folder");
      }
      Files.createDirectories(skills.resolve("compare"));
      Files.writeString(
          file, Files.readString(Installation.home().resolve("skills/compare/SKILL.md")));
    } catch (IOException failure) {
      throw new LockstepException(
          "cannot install " + file + ": " + ExceptionUtils.getMessage(failure), failure);
    }
    Console.note("/compare is installed as " + file);
    return ExitStatus.SAME;
  }
}
