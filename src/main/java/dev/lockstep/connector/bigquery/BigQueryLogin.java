package dev.lockstep.connector.bigquery;

import com.google.auth.Credentials;
import com.google.auth.oauth2.GoogleCredentials;
import com.google.auth.oauth2.ServiceAccountCredentials;
import com.google.cloud.NoCredentials;
import com.google.cloud.ServiceOptions;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryOptions;
import com.google.cloud.http.HttpTransportOptions;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/**
 * How to reach the service, as a URL has it.
 *
 * @param project in which jobs run and are billed
 * @param emulator the address of a server that takes no credentials
 * @param keyFile null for the application's default credentials
 */
record BigQueryLogin(
    String project, @Nullable String emulator, @Nullable String keyFile, int timeoutSeconds) {
  private static final List<String> OPTIONS =
      List.of("endpoint", "credentials_path", "billing_project", "timeout");

  static BigQueryLogin of(Endpoint endpoint) {
    Map<String, String> options = endpoint.options();
    if (!OPTIONS.containsAll(options.keySet()) || endpoint.user() != null || endpoint.port() != 0) {
      throw new LockstepException(
          "write BigQuery's URL as bigquery://project/dataset. Its options are: "
              + String.join(", ", OPTIONS));
    }
    int timeout = NumberUtils.toInt(options.getOrDefault("timeout", "120"));
    if (timeout < 1 || timeout > 3600) {
      throw new LockstepException("timeout, in BigQuery's URL, must be from 1 to 3600 seconds");
    }
    String emulator =
        StringUtils.trimToNull(
            options.containsKey("endpoint")
                ? options.get("endpoint")
                : System.getenv("BIGQUERY_EMULATOR_HOST"));
    return new BigQueryLogin(
        options.getOrDefault("billing_project", endpoint.host()),
        emulator == null || emulator.contains("://") ? emulator : "http://" + emulator,
        options.get("credentials_path"),
        timeout);
  }

  /** The client tries nothing twice, since it would do so for some failures and not for others. */
  BigQuery connect() {
    BigQueryOptions.Builder options =
        BigQueryOptions.newBuilder()
            .setProjectId(project)
            .setCredentials(credentials())
            .setRetrySettings(ServiceOptions.getNoRetrySettings())
            .setTransportOptions(
                HttpTransportOptions.newBuilder()
                    .setConnectTimeout(Math.min(timeoutSeconds, 20) * 1000)
                    .setReadTimeout(timeoutSeconds * 1000)
                    .build());
    return (emulator == null ? options : options.setHost(emulator)).build().getService();
  }

  /** The library's messages can quote the file, so they are not repeated. */
  private Credentials credentials() {
    if (emulator != null) {
      return NoCredentials.getInstance();
    }
    try {
      if (keyFile == null) {
        return GoogleCredentials.getApplicationDefault();
      }
      try (InputStream key = Files.newInputStream(Path.of(keyFile))) {
        return ServiceAccountCredentials.fromStream(key);
      }
    } catch (IOException | IllegalArgumentException unusable) {
      throw new LockstepException(
          keyFile == null
              ? "there are no credentials for BigQuery. Run gcloud auth application-default login,"
                  + " or set GOOGLE_APPLICATION_CREDENTIALS to the path of a key file"
              : "cannot read BigQuery's credentials. credentials_path must be the path of a service"
                  + " account's key file, in JSON");
    }
  }
}
