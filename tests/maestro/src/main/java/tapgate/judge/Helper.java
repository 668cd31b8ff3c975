package tapgate.judge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import maestro.Point;

/** Stands for Maestro's app on the phone. It speaks {@code docs/helper-protocol.md}. */
final class Helper implements Closeable {
  private static final int DISPLAY = 1;
  private static final int FOREGROUND = 2;
  private static final int TREE = 3;
  private static final int PICTURE = 4;
  private static final int WAIT = 5;
  private static final int TOUCH = 6;
  private static final int KEYS = 7;
  private static final int FIELD = 8;
  private static final int SET_TEXT = 9;
  private static final int TYPE = 10;

  static final int DISPLAY_LENGTH = 11;
  private static final short SHOWS_HINT = 0x800;

  private final Adb.Command process;
  private final DataInputStream replies;

  Helper(Adb adb) throws IOException {
    var jar = "/data/local/tmp/judge.jar";
    process = adb.start("echo >" + jar + "; CLASSPATH=" + jar + " exec app_process / Main");
    replies = new DataInputStream(process);
    replies.skipNBytes("\0TAPGATE".length());
  }

  Point size() throws IOException {
    var reply = ask(DISPLAY, _ -> {});
    return new Point(reply.getInt(), reply.getInt());
  }

  String foreground() throws IOException {
    return string(ask(FOREGROUND, _ -> {}));
  }

  ByteBuffer tree() throws IOException {
    return ask(TREE, _ -> {});
  }

  /** A JPEG of the whole screen at its best. */
  byte[] picture() throws IOException {
    var reply = ask(PICTURE, body -> body.put(new byte[16]).putInt(4096).put((byte) 100));
    return bytes(reply.position(reply.position() + DISPLAY_LENGTH + 8));
  }

  boolean changesWithin(int milliseconds) throws IOException {
    var counter = ask(WAIT, body -> body.putLong(-1).putInt(0)).getLong();
    return ask(WAIT, body -> body.putLong(counter).putInt(milliseconds)).getLong() != counter;
  }

  void tap(Point at, int milliseconds) throws IOException {
    ask(
        TOUCH,
        body -> {
          body.put((byte) 0).putInt(2);
          for (var action = 0; action < 2; action++) {
            body.putInt(action * milliseconds).putInt(action).putInt(1);
            body.put((byte) 0).putInt(at.getX()).putInt(at.getY());
          }
        });
  }

  void press(int code) throws IOException {
    ask(
        KEYS,
        body -> {
          body.put((byte) 0).putInt(2);
          for (byte action = 0; action < 2; action++) {
            body.putInt(0).put(action).putInt(code).put(new byte[12]);
          }
        });
  }

  void type(String keys) throws IOException {
    ask(TYPE, body -> putString(body.put((byte) 0), keys));
  }

  /** Puts any text at the cursor, as a keyboard does. */
  void commit(String text) throws IOException {
    var field = ask(FIELD, _ -> {});
    if (field.getShort() != 0x0101) {
      return;
    }
    var isEmpty = (field.getShort() & SHOWS_HINT) != 0;
    var old = string(field);
    var before = (isEmpty ? "" : old.substring(0, field.getInt())) + text;
    var after = isEmpty ? "" : old.substring(field.getInt());
    ask(SET_TEXT, body -> putString(body, before + after).putInt(before.length()));
  }

  @Override
  public void close() throws IOException {
    process.close();
  }

  static String string(ByteBuffer reply) {
    return new String(bytes(reply), UTF_8);
  }

  private static byte[] bytes(ByteBuffer reply) {
    var bytes = new byte[reply.getInt()];
    reply.get(bytes);
    return bytes;
  }

  private static ByteBuffer putString(ByteBuffer body, String text) {
    var bytes = text.getBytes(UTF_8);
    return body.putInt(bytes.length).put(bytes);
  }

  private ByteBuffer ask(int operation, Consumer<ByteBuffer> body) throws IOException {
    var request = ByteBuffer.allocate(4096).putLong(0).put((byte) operation);
    body.accept(request);
    var frame = new byte[request.position()];
    request.putInt(0, frame.length - 4).get(0, frame);
    process.write(frame);
    var reply = ByteBuffer.wrap(replies.readNBytes(replies.readInt())).position(4);
    if (reply.get() != 0) {
      throw new IOException("The helper refused operation " + operation + ".");
    }
    return reply;
  }
}
