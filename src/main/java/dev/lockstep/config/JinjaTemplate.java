package dev.lockstep.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hubspot.jinjava.Jinjava;
import com.hubspot.jinjava.JinjavaConfig;
import com.hubspot.jinjava.interpret.RenderResult;
import com.hubspot.jinjava.interpret.TemplateError;
import com.hubspot.jinjava.loader.ResourceNotFoundException;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A Jinja template, which sees the environment as {@code env} and includes files from its own
 * folder.
 */
final class JinjaTemplate {
  private JinjaTemplate() {}

  /** The engine's messages can quote a value, which may be a password, so they are not used. */
  static String render(Path file, UnaryOperator<@Nullable String> environment) {
    Jinjava engine =
        new Jinjava(
            JinjavaConfig.newBuilder()
                .withNestedInterpretationEnabled(false)
                .withMaxOutputSize(1 << 24)
                .build());
    List<LockstepException> unread = new ArrayList<>();
    engine.setResourceLocator(
        (name, charset, interpreter) -> {
          try {
            return read(file.resolveSibling(name));
          } catch (LockstepException failure) {
            unread.add(failure);
            throw new ResourceNotFoundException(name);
          }
        });
    RenderResult result =
        engine.renderForResult(
            read(file),
            Map.of(
                "env",
                new AbstractMap<String, String>() {
                  @Override
                  public @Nullable String get(Object name) {
                    return environment.apply(name.toString());
                  }

                  @Override
                  public boolean containsKey(Object name) {
                    return get(name) != null;
                  }

                  @Override
                  public Set<Entry<String, String>> entrySet() {
                    return Set.of();
                  }
                }));
    for (TemplateError error : result.getErrors()) {
      if (error.getSeverity() == TemplateError.ErrorType.FATAL) {
        throw unread.isEmpty()
            ? new LockstepException(
                "%s, line %s: not a valid Jinja template. Check its {{ }} and {%% %%}"
                    .formatted(file, error.getLineno()))
            : unread.get(0);
      }
    }
    return result.getOutput();
  }

  private static String read(Path file) {
    try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(in.readAllBytes())).toString();
    } catch (IOException unreadable) {
      throw ConfigFile.unreadable(file, "YAML", unreadable);
    }
  }
}
