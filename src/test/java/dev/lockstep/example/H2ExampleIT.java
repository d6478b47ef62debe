package dev.lockstep.example;

import dev.lockstep.contract.Counterpart;
import dev.lockstep.contract.PlainContract;
import dev.lockstep.contract.Sample;
import dev.lockstep.testing.LocalH2;
import dev.lockstep.testing.Scratch;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("jdbc")
@Tag("heavy")
class H2ExampleIT extends PlainContract {
  @RegisterExtension static final LocalH2 SERVER = new LocalH2();

  @Override
  protected Scratch scratch() {
    return Scratch.at(SERVER.newDatabase());
  }

  @Override
  protected boolean sums(Sample sample) {
    return !sample.type().equals("double precision");
  }

  @Override
  protected List<Sample> samples() {
    return List.of(
        Sample.of("boolean", "true", "false"),
        Sample.of("bigint", "0", "1234567890123", "1234567890124", "-9223372036854775808"),
        Sample.of("numeric(38, 10)", "0", "100", "10.1", "10.4", "-0.5")
            .or(random -> Sample.decimal(random, 38, 10)),
        Sample.of("double precision", "0", "1e-15", "9e-15", "Infinity"),
        Sample.ofTexts("varchar(40)"),
        Sample.of(
                "timestamp", "0002-01-01 00:00:00", "2026-03-29 02:30:00", "2026-03-29 02:30:00.1")
            .or(random -> Sample.moment(random, 1, 9998)));
  }

  @Override
  protected List<Counterpart> counterparts() {
    return List.of(
        Counterpart.of("boolean", "boolean"),
        Counterpart.of("numeric", "numeric(38, 4)"),
        Counterpart.of("double precision", "double precision").unsettled(),
        Counterpart.of("text", "varchar(40)"),
        Counterpart.of("uuid", "varchar(36)"),
        Counterpart.of("date", "date"),
        Counterpart.of("timestamp", "timestamp"));
  }
}
