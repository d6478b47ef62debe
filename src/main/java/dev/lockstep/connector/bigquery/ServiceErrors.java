package dev.lockstep.connector.bigquery;

import static java.util.Objects.requireNonNullElse;

import com.google.api.client.http.HttpResponseException;
import com.google.auth.Retryable;
import com.google.cloud.bigquery.BigQueryError;
import com.google.cloud.bigquery.BigQueryException;
import dev.lockstep.model.LockstepException;
import dev.lockstep.model.UnavailableException;
import dev.lockstep.spi.write.WritesRefusedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** What the service's errors mean, and what the user can do about them. */
final class ServiceErrors {
  /** The reasons that pass by themselves. */
  private static final Pattern PASSING =
      Pattern.compile("(?i)rateLimitExceeded|backendError|internalError");

  /** It has the reason of the quotas that last a day, so only its text tells it from them. */
  private static final Pattern PAGING_QUOTA =
      Pattern.compile("exceeded quota for tabledata\\.list");

  /** The reasons that one row's values, or the number of statements, can give rise to. */
  private static final Set<String> OF_ROWS = Set.of("invalid", "invalidQuery", "resourcesExceeded");

  /** By the words of a refusal that has such a reason and is of the table, its remedy. */
  private static final List<Map.Entry<Pattern, String>> OF_TABLE =
      List.of(
          Map.entry(
              Pattern.compile("rows in the streaming buffer"),
              "Rows that were streamed in stay there for 30 minutes or more, so try again later"),
          Map.entry(
              Pattern.compile("(?i)UPSERT streams|not supported .*\\b(CDC|change data capture)\\b"),
              "Send the rows through the stream that writes the table"),
          Map.entry(
              Pattern.compile("concurrent update"),
              "Try again when nothing else writes the table"));

  private ServiceErrors() {}

  static boolean isPassing(BigQueryError error) {
    return PASSING.matcher(String.valueOf(error.getReason())).find();
  }

  private static boolean isPassing(int status) {
    return status >= 500 || status == 429 || status == 408;
  }

  static boolean isPagingQuota(@Nullable Throwable failure) {
    return failure instanceof UnavailableException busy
        && PAGING_QUOTA.matcher(busy.getMessage()).find();
  }

  static boolean isDenial(BigQueryException failure) {
    return "accessDenied".equals(failure.getReason());
  }

  /** Marks a refusal that fewer rows would meet too, since every further try could be billed. */
  static LockstepException ofWrite(LockstepException refusal) {
    if (refusal instanceof UnavailableException
        || !(refusal.getCause() instanceof BigQueryException cause)) {
      return refusal;
    }
    for (Map.Entry<Pattern, String> known : OF_TABLE) {
      if (known.getKey().matcher(String.valueOf(cause.getMessage())).find()) {
        return new WritesRefusedException(refusal.getMessage() + ". " + known.getValue(), cause);
      }
    }
    return OF_ROWS.contains(String.valueOf(cause.getReason()))
        ? refusal
        : new WritesRefusedException(refusal.getMessage(), cause);
  }

  /** The client does not parse an upload's errors, so their reasons are only in their text. */
  static LockstepException explain(String subject, BigQueryException failure) {
    int code = failure.getCode();
    String whole = String.valueOf(failure.getMessage());
    String reason = requireNonNullElse(failure.getReason(), whole);
    String said =
        StringUtils.stripEnd(
            StringUtils.abbreviate(
                StringUtils.normalizeSpace(
                    requireNonNullElse(
                        StringUtils.substringBetween(whole, "\"message\": \"", "\""), whole)),
                500),
            ".");
    boolean ofToken =
        whole.contains("Error getting access token")
            || ExceptionUtils.stream(failure).anyMatch(Retryable.class::isInstance);
    if (ofToken && !isRejection(failure)) {
      return new UnavailableException(
          subject
              + " got no token from Google's login service: "
              + said
              + ". Check the network, and try again",
          failure);
    }
    if (code == 401 || ofToken || whole.contains("invalid_grant")) {
      return new LockstepException(
          subject
              + " refused the credentials. Run gcloud auth application-default login, or use a key"
              + " that is still valid",
          failure);
    }
    if (isPassing(code) || PAGING_QUOTA.matcher(whole).find() || PASSING.matcher(reason).find()) {
      return new UnavailableException(subject + " is busy: " + said + ". Try again", failure);
    }
    if (code == 0 && failure.getCause() instanceof IOException) {
      return new UnavailableException(
          "cannot reach "
              + subject
              + ": "
              + said
              + ". Check the network, and the endpoint if one is set",
          failure);
    }
    String remedy =
        reason.contains("accessDenied")
            ? ". Grant the account BigQuery Job User on the project, and on the dataset Data"
                + " Viewer, or Data Editor to load"
            : reason.contains("quotaExceeded")
                ? ". Try again later"
                : reason.equals("bytesBilledLimitExceeded")
                    ? ". Raise the limit on bytes billed"
                    : "";
    return new LockstepException(subject + ": " + said + remedy, failure);
  }

  /** Whether the login service answered, and its answer will be the same next time. */
  private static boolean isRejection(BigQueryException failure) {
    return String.valueOf(failure.getMessage()).contains("invalid_grant")
        || ExceptionUtils.stream(failure)
            .anyMatch(
                cause ->
                    cause instanceof HttpResponseException answer
                        && !isPassing(answer.getStatusCode()));
  }
}
