package dev.lockstep.config;

import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/**
 * Parses YAML. The parser's own messages quote the line or a word of it, which may hold a password,
 * so they are not used.
 */
final class YamlParser {
  private YamlParser() {}

  static Node read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return parse(file, in);
    } catch (IOException unreadable) {
      throw ConfigFile.unreadable(file, "YAML", unreadable);
    }
  }

  static Node parse(Path file, InputStream in) {
    try {
      return new Compose(LoadSettings.builder().setSchema(new CoreSchema()).build())
          .composeInputStream(in)
          .orElseThrow(
              () ->
                  new LockstepException(
                      file + " is empty. It needs name, source, target and tables"));
    } catch (MarkedYamlEngineException invalid) {
      throw new LockstepException(
          ConfigNode.place(file, invalid.getProblemMark())
              + "not valid YAML"
              + (invalid.getProblem().contains("(TAB)") ? ": it has a TAB" : "")
              + ". Use plain spaces (no tabs or non-breaking ones), close every"
              + " bracket and quote, and put in single quotes a value that begins with one of * & !"
              + " % @ ` or holds special characters");
    } catch (YamlEngineException unreadable) {
      throw ConfigFile.unreadable(file, "YAML", unreadable);
    }
  }
}
