package dev.lockstep.watch.web;

import com.fasterxml.jackson.databind.JsonNode;

/** An answer to a request. */
record HttpReply(int code, String type, String body) {
  static HttpReply json(JsonNode json) {
    return new HttpReply(200, "application/json", json.toString());
  }

  static HttpReply text(int code, String line) {
    return new HttpReply(code, "text/plain; charset=utf-8", line + "\n");
  }
}
