package dev.lockstep.watch.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.config.Config;
import dev.lockstep.report.JsonRecords;
import dev.lockstep.watch.WatchClient;
import dev.lockstep.watch.ledger.FindingQueries;

/** A page of a watch's findings, as the page and coding agents get it. */
public final class FindingsJson {
  private FindingsJson() {}

  public static ObjectNode of(Config config, FindingQueries.Search search) {
    try (WatchClient watch = new WatchClient(config)) {
      FindingQueries.Page page =
          watch
              .ledger()
              .map(ledger -> ledger.findings().list(search))
              .orElse(FindingQueries.Page.EMPTY);
      ObjectNode json =
          JsonNodeFactory.instance
              .objectNode()
              .put("more", page.total() > (long) search.offset() + search.limit())
              .put("total", page.total());
      ArrayNode list = json.putArray("findings");
      for (FindingQueries.Listed each : page.findings()) {
        ObjectNode finding =
            JsonRecords.tree(watch.shown(each.finding()), config.name())
                .put("id", each.id())
                .put("since", each.finding().at());
        FindingQueries.Acknowledgement known = each.acknowledgement();
        if (known != null) {
          finding
              .putObject("acknowledged")
              .put("reason", known.reason())
              .put("at", known.at().toString());
        }
        list.add(finding);
      }
      return json;
    }
  }
}
