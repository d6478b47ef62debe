package dev.lockstep.job.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.junit.jupiter.api.Test;

class CachedStateTest {
  @Test
  void actsAsAMapThroughCheckpointsOverflowsAndRestores() throws Exception {
    StreamMap<String, String> operator = new StreamMap<>(value -> value);
    try (var harness =
        new KeyedOneInputStreamOperatorTestHarness<>(operator, value -> value, Types.STRING)) {
      harness.open();
      operator.setCurrentKey("table");
      MapState<Integer, Integer> state =
          operator
              .getKeyedStateStore()
              .getMapState(new MapStateDescriptor<>("map", Types.INT, Types.INT));
      CachedState<Integer, Integer> cached = new CachedState<>(state, 0, 6);
      Map<Integer, Integer> expected = new HashMap<>();
      Random random = new Random(1);
      for (int step = 0; step < 50_000; step++) {
        int key = random.nextInt(12);
        int choice = random.nextInt(20);
        if (choice < 6) {
          cached.put(key, step);
          expected.put(key, step);
        } else if (choice < 18) {
          cached.remove(key);
          expected.remove(key);
        } else {
          cached.flush();
          assertThat(state.entries()).containsExactlyInAnyOrderElementsOf(expected.entrySet());
          cached = choice == 18 ? cached : new CachedState<>(state, expected.size(), 6);
        }
        for (int each = 0; each < 12; each++) {
          assertThat(cached.get(each)).as("step %d", step).isEqualTo(expected.get(each));
        }
      }
    }
  }
}
