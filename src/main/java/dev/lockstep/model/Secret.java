package dev.lockstep.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.Serial;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Text that must be neither printed nor stored. A Flink cluster keeps the jobs that it is given in
 * files, so a secret is serialized under a key: that of {@value #VARIABLE}, or else one that only
 * this process has.
 */
public record Secret(String text) implements Serializable {
  public static final String VARIABLE = "LOCKSTEP_KEY";

  private static final int NONCE_BYTES = 12;
  private static final int MIN_KEY = 16;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String OWN_KEY = UUID.randomUUID().toString();

  private record Sealed(String text) implements Serializable {
    @Serial
    private Object readResolve() {
      return unseal(text);
    }
  }

  @Serial
  private Object writeReplace() {
    return new Sealed(seal());
  }

  private String seal() {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] body = cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(text.getBytes(UTF_8));
      return Base64.getUrlEncoder()
          .withoutPadding()
          .encodeToString(
              ByteBuffer.allocate(NONCE_BYTES + body.length).put(nonce).put(body).array());
    } catch (GeneralSecurityException lacking) {
      throw new IllegalStateException(lacking);
    }
  }

  private static Secret unseal(String sealed) {
    byte[] bytes = Base64.getUrlDecoder().decode(sealed);
    try {
      return new Secret(
          new String(
              cipher(Cipher.DECRYPT_MODE, bytes)
                  .doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES),
              UTF_8));
    } catch (GeneralSecurityException otherKey) {
      throw new LockstepException(
          "the job's passwords and options are sealed, and this process lacks their key. Set "
              + VARIABLE
              + " to one random value where the job is submitted, and for every JobManager and"
              + " TaskManager");
    }
  }

  private static Cipher cipher(int mode, byte[] nonceFirst) throws GeneralSecurityException {
    String key = requireNonNullElse(System.getenv(VARIABLE), OWN_KEY).strip();
    if (key.length() < MIN_KEY) {
      throw new LockstepException(
          VARIABLE + " is too short to keep passwords safe. Make one with openssl rand -hex 32");
    }
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(MessageDigest.getInstance("SHA-256").digest(key.getBytes(UTF_8)), "AES"),
        new GCMParameterSpec(128, nonceFirst, 0, NONCE_BYTES));
    return cipher;
  }

  /** The settings, with every value made a secret. No name tells for sure which ones are. */
  public static Map<String, Secret> ofValues(Map<String, String> settings) {
    Map<String, Secret> secrets = new LinkedHashMap<>();
    settings.forEach((name, value) -> secrets.put(name, new Secret(value)));
    return secrets;
  }

  /** Undoes {@link #ofValues}. */
  public static Map<String, String> revealed(Map<String, Secret> secrets) {
    Map<String, String> settings = new LinkedHashMap<>();
    secrets.forEach((name, secret) -> settings.put(name, secret.text));
    return settings;
  }

  @Override
  public String toString() {
    return "***";
  }
}
