package tapgate.rig;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * One line from the rig. Its JSON is Python's: ASCII, with a space after each colon. A quote inside
 * a string is escaped, so a search for a quoted key cannot land in a value.
 */
final class Answer {
  private static final byte[] ERROR = "{\"error\"".getBytes(StandardCharsets.US_ASCII);
  private static final String SECURITY = "java.lang.SecurityException: ";

  private final byte[] bytes;
  private final int length;
  private String line;

  Answer(byte[] bytes, int length) {
    this.bytes = bytes;
    this.length = length;
  }

  /** Turns the rig's refusal into the exception that Android would throw. */
  Answer orThrow() {
    if (!Arrays.equals(bytes, 0, ERROR.length, ERROR, 0, ERROR.length)) {
      return this;
    }
    String error = string("error");
    throw error.startsWith(SECURITY)
        ? new SecurityException(error.substring(SECURITY.length()))
        : new IllegalArgumentException(error);
  }

  ByteBuffer bytes() {
    return ByteBuffer.wrap(bytes, 0, length);
  }

  boolean isTrue(String key) {
    return line().startsWith("true", valueAt(key));
  }

  long number(String key) {
    return numberAt(valueAt(key));
  }

  int[] pair(String key) {
    int first = valueAt(key) + 1;
    return new int[] {(int) numberAt(first), (int) numberAt(line.indexOf(' ', first) + 1)};
  }

  /** Null for JSON's null. */
  String string(String key) {
    int at = valueAt(key);
    if (bytes[at++] != '"') {
      return null;
    }
    char[] text = new char[length - at];
    int count = 0;
    while (bytes[at] != '"') {
      char character = (char) bytes[at++];
      if (character == '\\') {
        character = unescape(at);
        at += bytes[at] == 'u' ? 5 : 1;
      }
      text[count++] = character;
    }
    return new String(text, 0, count);
  }

  private char unescape(int at) {
    return switch (bytes[at]) {
      case 'u' -> (char) Integer.parseInt(line, at + 1, at + 5, 16);
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'b' -> '\b';
      case 'f' -> '\f';
      default -> (char) bytes[at];
    };
  }

  private String line() {
    if (line == null) {
      line = new String(bytes, 0, length, StandardCharsets.ISO_8859_1);
    }
    return line;
  }

  private int valueAt(String key) {
    String label = "\"" + key + "\": ";
    int at = line().indexOf(label);
    if (at < 0) {
      throw new IllegalStateException("the rig's answer has no " + key);
    }
    return at + label.length();
  }

  private long numberAt(int start) {
    long number = 0;
    for (int at = start; bytes[at] >= '0' && bytes[at] <= '9'; at++) {
      number = 10 * number + bytes[at] - '0';
    }
    return number;
  }
}
