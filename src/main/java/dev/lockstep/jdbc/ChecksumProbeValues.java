package dev.lockstep.jdbc;

import dev.lockstep.model.Kind;
import dev.lockstep.model.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Values that a careless rendering in SQL gets wrong. */
final class ChecksumProbeValues {
  private static final List<String> TIMES =
      List.of(
          "00:00:00",
          "10:00:10",
          "23:59:59.1",
          "00:00:00.003",
          "12:34:56.997",
          "01:02:03.000001",
          "01:02:03.1234567",
          "01:02:03.123456789");

  private ChecksumProbeValues() {}

  /** Some may be beyond the type, and have no literal. */
  static Stream<String> values(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> Stream.of("t", "f");
      case INTEGER, DECIMAL ->
          Stream.of(
              "0",
              "-1",
              "100",
              "0.5",
              "-0.05",
              "10.1",
              "1234567890123",
              "123456789012345678901234567890.12",
              widest(type));
      case FLOAT ->
          Stream.of("0", "0.1", "-1.5", "1234567.875", "0.30000000000000004", "1e-15", "1e30");
      case TEXT, CHAR ->
          Stream.of(
              "a",
              "",
              " ",
              "N",
              "a, b ",
              "Ab'\\\"",
              "\u00e9\u4e2d",
              "\ud83d\ude00",
              "x".repeat(30) + "y",
              "x".repeat(900));
      case BINARY ->
          Stream.of("\\x00", "\\x", "\\xff5c2700", "\\x" + "ab".repeat(40))
              .filter(bytes -> bytes.length() / 2 - 1 <= type.size());
      case UUID -> Stream.of("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a00");
      case DATE -> Stream.of("2026-01-31", "0002-01-01", "1000-02-28", "1970-01-01", "9999-12-31");
      case TIME -> TIMES.stream();
      case TIMESTAMP, TIMESTAMP_WITH_ZONE ->
          Stream.concat(
              TIMES.stream().map(time -> "2026-03-29 " + time),
              Stream.of("0002-01-01 00:00:00", "9999-12-31 23:59:00"));
      default -> Stream.empty();
    };
  }

  private static String widest(Type type) {
    if (type.size() == Type.UNLIMITED) {
      return "9".repeat(30);
    }
    return type.kind() == Kind.INTEGER
        ? BigInteger.ONE.shiftLeft(type.size() - 1).add(BigInteger.ONE).toString()
        : new BigDecimal(new BigInteger("9".repeat(type.size())), type.precision()).toPlainString();
  }
}
