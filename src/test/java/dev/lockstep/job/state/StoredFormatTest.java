package dev.lockstep.job.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.compare.Digests;
import dev.lockstep.diff.bisect.Chunk;
import dev.lockstep.job.source.SweepEnumerator;
import dev.lockstep.job.source.SweepSplit;
import dev.lockstep.model.Column;
import dev.lockstep.model.Key;
import dev.lockstep.model.KeyRange;
import dev.lockstep.model.Kind;
import dev.lockstep.model.PairDefinition;
import dev.lockstep.model.Side;
import dev.lockstep.model.TableSchema;
import dev.lockstep.model.Type;
import dev.lockstep.model.result.Evidence;
import dev.lockstep.model.result.Finding;
import dev.lockstep.model.spec.Filter;
import dev.lockstep.model.spec.Scope;
import dev.lockstep.model.spec.TablePair;
import dev.lockstep.testing.Schemas;
import dev.lockstep.watch.converge.ConvergerInput;
import dev.lockstep.watch.converge.ConvergerState;
import dev.lockstep.watch.converge.Doubt;
import dev.lockstep.watch.converge.RowDigests;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.junit.jupiter.api.Test;

/**
 * Format 1, as users' checkpoints hold it. These bytes must stay readable: if a change breaks this
 * test, add a new format beside them.
 */
class StoredFormatTest {
  private static final String PAIR_JSON =
      """
      {"source":{"schema":"public","name":"t"},"target":{"schema":"public","name":"t"},"scope":{"key":[],"ignore":[],"columns":["a%"],\
      "renames":{"a":"b"},"exactNames":false,"sourceFilter":{"where":"a > 0","window":null},"targetFilter":{"where":null,"window":null}},"byWildcard":false}\
      """;
  private static final String TABLE_JSON =
      """
      {"name":{"schema":"public","name":"t"},"columns":[{"name":"id","type":{"declared":"bigint","stored":"bigint","kind":"INTEGER",\
      "array":false,"precision":6,"size":63,"members":[]},"nullable":false,"order":"number","collation":null,"generatedAs":null}],\
      "uniqueKeys":[["id"]],"indexes":[["id"]],"estimatedRows":100,"stored":true}\
      """;
  private static final String FINDING_JSON =
      """
      {"state":"OPEN","table":"public.t","key":{"id":"1"},"kind":"CHANGED","columns":{"n":{"source":"a","target":null}},\
      "withheld":false,"evidence":"BARRIER","rounds":2,"onlyIn":null}\
      """;

  private static final TableSchema TABLE =
      Schemas.table(
          List.of("id"),
          new Column(
              "id",
              Type.scalar("bigint", "bigint", Kind.INTEGER, 6, 63),
              false,
              "number",
              null,
              null));
  private static final PairDefinition DEFINITION =
      new PairDefinition(
          new TablePair(
              Schemas.TABLE,
              Schemas.TABLE,
              new Scope(
                  List.of(),
                  List.of(),
                  List.of("a%"),
                  Map.of("a", "b"),
                  false,
                  new Filter("a > 0", null),
                  Filter.NONE),
              false),
          TABLE,
          TABLE);
  private static final Finding FINDING =
      new Finding(
          Finding.State.OPEN,
          "public.t",
          Map.of("id", "1"),
          Finding.Type.CHANGED,
          Map.of("n", new Finding.Values("a", null)),
          false,
          Evidence.BARRIER,
          2,
          null);

  private static <T> T read(Encoding<T> encoding, byte[] stored) throws IOException {
    SimpleVersionedSerializer<T> serializer = encoding.versioned();
    T value = serializer.deserialize(1, stored);
    assertThat(serializer.deserialize(serializer.getVersion(), serializer.serialize(value)))
        .usingRecursiveComparison()
        .isEqualTo(value);
    return value;
  }

  private static <T> T readJson(Encoding<T> encoding, String json) throws IOException {
    byte[] bytes = json.getBytes(UTF_8);
    return read(
        encoding,
        ByteBuffer.allocate(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes).array());
  }

  private static byte[] hex(String spaced) {
    return HexFormat.of().parseHex(spaced.replace(" ", ""));
  }

  @Test
  void keysDoubtsAndDigests() throws IOException {
    assertThat(read(Encoding.KEY, hex("0002 00000002 c3a9 ffffffff")))
        .isEqualTo(Key.of("\u00e9", null));
    assertThat(
            read(
                Encoding.DOUBT,
                hex("0000000000000001 0000000000000002 01 00000003 0001 0000000000000004 01 ffff")))
        .usingRecursiveComparison()
        .isEqualTo(new Doubt(1, 2, true, true, 3, new RowDigests(true, new long[] {4}), null));
    assertThat(Digests.of("lockstep")).isEqualTo(2290630236259854153L);
  }

  @Test
  void findingsAndTables() throws IOException {
    assertThat(readJson(Encoding.FINDING, FINDING_JSON)).isEqualTo(FINDING);
    assertThat(
            readJson(
                Encoding.SAVED,
                """
                {"definition":{"pair":%s,"source":%s,"target":%2$s},"catalog":"stamp","streamed":["SOURCE"],"doubts":{"head":1,"tail":3,"size":2},\
                "findings":{"open":4,"unlisted":5,"unlistedBefore":6,"overflowAnnounced":true,"schema":%s},\
                "sweeps":{"lastToken":7,"running":null,"complete":{"token":7,"routine":true,"orderedAt":8,"request":9,"attempt":10,\
                "done":11,"chunks":11,"rows":12,"advancedAt":13}}}\
                """
                    .formatted(PAIR_JSON, TABLE_JSON, FINDING_JSON)))
        .isEqualTo(
            new ConvergerState(
                DEFINITION,
                "stamp",
                Set.of(Side.SOURCE),
                new ConvergerState.Doubts(1, 3, 2, 0),
                new ConvergerState.Findings(4, 5, 6, true, FINDING),
                new ConvergerState.Sweeps(
                    7,
                    null,
                    new ConvergerState.SweepProgress(7, true, 8, 9, 10, 11, 11, 12, 13),
                    ConvergerState.Partitions.NONE,
                    List.of()),
                Map.of(),
                ConvergerState.Pipeline.EMPTY));
  }

  @Test
  void sweeps() throws IOException {
    ConvergerInput.SweepAttempt sweep = new ConvergerInput.SweepAttempt(1, 2, "s");
    assertThat(
            readJson(
                Encoding.SWEEPS,
                """
                {"runs":[{"pair":%1$s,"sweep":%2$s,"routine":false,"next":3,"from":{"parts":["9"]},"finished":false}],\
                "pending":[{"pair":%1$s,"sweep":%2$s,"routine":false,"index":2,\
                "chunk":{"range":{"lower":null,"upper":{"parts":["9"]}},"cuts":[{"parts":["5"]}]},"failure":null}]}\
                """
                    .formatted(PAIR_JSON, "{\"token\":1,\"attempt\":2,\"signature\":\"s\"}")))
        .isEqualTo(
            new SweepEnumerator.State(
                List.of(
                    new SweepEnumerator.Run(
                        DEFINITION.pair(), sweep, false, 3, Key.of("9"), false)),
                List.of(
                    new SweepSplit(
                        DEFINITION.pair(),
                        sweep,
                        false,
                        2,
                        new Chunk(new KeyRange(null, Key.of("9")), List.of(Key.of("5"))),
                        null,
                        null))));
  }

  @Test
  void aNewerFormatIsRefused() {
    assertThatThrownBy(
            () -> Encoding.KEY.versioned().deserialize(Encoding.VERSION + 1, hex("0000")))
        .rootCause()
        .hasMessageContaining("Use a newer Lockstep");
  }
}
