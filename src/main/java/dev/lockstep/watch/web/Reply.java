package dev.lockstep.watch.web;

import com.fasterxml.jackson.databind.JsonNode;

/** An answer to a request. */
record Reply(int code, String type, String body) {
  static Reply json(JsonNode json) {
    return new Reply(200, "application/json", json.toString());
  }

  static Reply text(int code, String line) {
    return new Reply(code, "text/plain; charset=utf-8", line + "\n");
  }
}
