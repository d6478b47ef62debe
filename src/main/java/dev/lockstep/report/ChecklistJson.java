package dev.lockstep.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.model.result.Checklist;
import dev.lockstep.model.result.SchemaDifference;
import dev.lockstep.model.result.SequenceState;
import java.util.Objects;
import java.util.function.BiConsumer;

/** The JSON form of a cut-over's checklist, and of its parts. */
public final class ChecklistJson {
  private ChecklistJson() {}

  static void put(ObjectNode json, Checklist checklist) {
    json.put("result", EnumSpelling.of(checklist.result())).put("at", checklist.at().toString());
    ObjectNode positions = json.putObject("positions");
    checklist.positions().forEach((side, position) -> positions.put(side.toString(), position));
    json.set("sequences", of(checklist.sequences()));
    json.set(
        "schema",
        of(checklist.schema(), (list, difference) -> put(list.addObject(), difference))
            .put("counts", checklist.schemaCounts()));
    json.set("unwatched", of(checklist.unwatched(), ArrayNode::add));
  }

  /** The values are strings, so that no digit is lost. */
  public static ObjectNode of(Checklist.Part<SequenceState> sequences) {
    return of(
        sequences,
        (list, each) -> {
          ObjectNode json = list.addObject().put("sequence", each.sequence());
          each.columns().forEach(json.putArray("columns")::add);
          json.put("standing", EnumSpelling.of(each.standing()))
              .put("next", Objects.toString(each.next(), null))
              .put("taken", Objects.toString(each.taken(), null))
              .put("problem", each.problem());
        });
  }

  static void put(ObjectNode json, SchemaDifference difference) {
    boolean ofColumn = difference.aspect().isOfColumn();
    json.put("table", difference.table())
        .put("aspect", EnumSpelling.of(difference.aspect()))
        .put("column", ofColumn ? difference.subject() : null)
        .put("source", difference.source())
        .put("target", difference.target())
        .put("object", ofColumn ? null : difference.subject())
        .put("impact", EnumSpelling.of(difference.impact()));
  }

  private static <T> ObjectNode of(Checklist.Part<T> part, BiConsumer<ArrayNode, T> add) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode items = json.putArray("items");
    part.items().forEach(item -> add.accept(items, item));
    part.problems().forEach(json.putArray("problems")::add);
    part.notes().forEach(json.putArray("notes")::add);
    return json;
  }
}
