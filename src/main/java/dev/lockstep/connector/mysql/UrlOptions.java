package dev.lockstep.connector.mysql;

import com.mysql.cj.conf.PropertyKey;
import dev.lockstep.model.Endpoint;
import dev.lockstep.model.LockstepException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The options of a URL, as the driver takes them. TLS can also be written as the mysql client and
 * SQLAlchemy have it. The driver passes over what it does not know, which would turn TLS off for a
 * typing error, so that is refused.
 */
final class UrlOptions {
  /** A trust store holds nothing secret, but cannot be without a password. */
  private static final String STORE_PASSWORD = "lockstep";

  private static final Map<String, String> TRUST_STORES = new ConcurrentHashMap<>();

  private UrlOptions() {}

  static Map<PropertyKey, String> of(Endpoint endpoint) {
    Map<PropertyKey, String> options = new EnumMap<>(PropertyKey.class);
    endpoint.options().forEach((name, value) -> put(options, name, value));
    return options;
  }

  private static void put(Map<PropertyKey, String> options, String name, String value) {
    switch (name.toLowerCase(Locale.ROOT).replaceAll("[-_]", "")) {
      case "sslmode" -> options.put(PropertyKey.sslMode, mode(value));
      case "ssl" -> options.putIfAbsent(PropertyKey.sslMode, mode(value));
      case "sslca", "sslrootcert", "serversslcert" -> {
        options.merge(PropertyKey.sslMode, "VERIFY_CA", (given, usual) -> given);
        options.put(
            PropertyKey.trustCertificateKeyStoreUrl,
            TRUST_STORES.computeIfAbsent(value, UrlOptions::trustStore));
        options.put(PropertyKey.trustCertificateKeyStoreType, "PKCS12");
        options.put(PropertyKey.trustCertificateKeyStorePassword, STORE_PASSWORD);
      }
      case "sslcert", "sslkey" ->
          throw new LockstepException(
              name
                  + " is not supported. Put the client's key and certificate in a PKCS #12 file,"
                  + " and give clientCertificateKeyStoreUrl=file:PATH and"
                  + " clientCertificateKeyStorePassword");
      // Lockstep always speaks UTF-8 to the server.
      case "charset" -> {}
      default -> {
        PropertyKey key = PropertyKey.fromValue(name);
        if (key == null) {
          throw new LockstepException(
              "the URL has an unknown option "
                  + name
                  + ". Use ssl-mode, ssl-ca, or a property of MySQL Connector/J");
        }
        options.put(key, value);
      }
    }
  }

  private static String mode(String written) {
    return switch (written.toLowerCase(Locale.ROOT).replace('-', '_')) {
      case "disabled", "disable", "false" -> "DISABLED";
      case "preferred", "prefer" -> "PREFERRED";
      case "required", "require", "trust", "true" -> "REQUIRED";
      case "verify_ca" -> "VERIFY_CA";
      case "verify_identity", "verify_full" -> "VERIFY_IDENTITY";
      default ->
          throw new LockstepException(
              "'"
                  + written
                  + "' is not a mode of TLS. Use DISABLED, PREFERRED, REQUIRED, VERIFY_CA or"
                  + " VERIFY_IDENTITY");
    };
  }

  /** The driver reads certificates only from a key store. */
  private static String trustStore(String pem) {
    try (InputStream in = Files.newInputStream(Path.of(pem))) {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("ca" + store.size(), certificate);
      }
      Path file = Files.createTempFile("lockstep-ca", ".p12");
      file.toFile().deleteOnExit();
      try (OutputStream out = Files.newOutputStream(file)) {
        store.store(out, STORE_PASSWORD.toCharArray());
      }
      return file.toUri().toString();
    } catch (IOException | GeneralSecurityException unreadable) {
      throw new LockstepException(
          "cannot read certificates from "
              + pem
              + " ("
              + unreadable
              + "). ssl-ca must name a PEM file",
          unreadable);
    }
  }
}
