package dev.lockstep.connector.bigquery;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.lockstep.compare.FloatText;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;

/** What a {@code JSON} column would refuse or change. */
final class JsonLimits {
  private static final int DEEPEST = 500;
  private static final JsonFactory PARSERS =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(DEEPEST)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private JsonLimits() {}

  /** The document itself, if a column would give it back with the same meaning. */
  static String checked(String document) {
    try (JsonParser parser = PARSERS.createParser(document)) {
      int values = 0;
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        values += parser.getParsingContext().inRoot() ? 1 : 0;
        if (token.isNumeric()) {
          boolean whole =
              token == JsonToken.VALUE_NUMBER_INT && fitsAnInteger(parser.getBigIntegerValue());
          AvroColumnWriter.require(
              whole || isDouble(parser.getDecimalValue()),
              "it has a number that a double would round");
        } else if (token == JsonToken.VALUE_STRING || token == JsonToken.FIELD_NAME) {
          AvroColumnWriter.require(
              parser
                  .getText()
                  .codePoints()
                  .noneMatch(each -> Character.getType(each) == Character.SURROGATE),
              "it has half of a surrogate pair");
        }
      }
      AvroColumnWriter.require(values == 1, "it is not one JSON value");
      return document;
    } catch (IOException invalid) {
      throw new AvroColumnWriter.Unfit(
          "it repeats a key, nests more than "
              + DEEPEST
              + " deep, has a number of over 1,000 digits, or is not JSON");
    }
  }

  private static boolean fitsAnInteger(BigInteger number) {
    return number.bitLength() < Long.SIZE + (number.signum() < 0 ? 0 : 1);
  }

  /** Whether the nearest double is printed as this number. */
  static boolean isDouble(BigDecimal number) {
    double nearest = number.doubleValue();
    return Double.isFinite(nearest)
        && new BigDecimal(FloatText.print(nearest, Double.SIZE)).compareTo(number) == 0;
  }
}
