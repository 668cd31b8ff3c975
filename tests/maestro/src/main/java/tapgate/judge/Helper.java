package tapgate.judge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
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
  private final BlockingQueue<ByteBuffer> replies = new LinkedBlockingQueue<>();
  private final Events events = new Events();

  Helper(Adb adb) throws IOException {
    var jar = "/data/local/tmp/judge.jar";
    process = adb.start("echo >" + jar + "; CLASSPATH=" + jar + " exec app_process / Main");
    var frames = new DataInputStream(process);
    frames.skipNBytes("\0TAPGATE".length());
    listen(-1);
    Thread.ofPlatform().daemon().start(() -> receive(frames));
  }

  Events events() {
    return events;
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

  /**
   * A request's id is its operation, so a change's notice is told from the one reply that is due.
   */
  private void receive(DataInputStream frames) {
    try {
      while (true) {
        var reply = ByteBuffer.wrap(frames.readNBytes(frames.readInt()));
        if (reply.getInt() == WAIT) {
          events.note();
          listen(reply.getLong(reply.position() + 1));
        } else {
          replies.add(reply);
        }
      }
    } catch (IOException _) {
      // The stream has closed, which fails a request that still waits.
      replies.add(ByteBuffer.wrap(new byte[] {1}));
    }
  }

  private void listen(long counter) throws IOException {
    send(WAIT, body -> body.putLong(counter).putInt(Integer.MAX_VALUE));
  }

  private ByteBuffer ask(int operation, Consumer<ByteBuffer> body) throws IOException {
    send(operation, body);
    try {
      var reply = replies.take();
      if (reply.get() != 0) {
        throw new IOException("The helper failed operation " + operation + ".");
      }
      return reply;
    } catch (InterruptedException error) {
      throw new IOException(error);
    }
  }

  private synchronized void send(int operation, Consumer<ByteBuffer> body) throws IOException {
    var request = ByteBuffer.allocate(4096).putInt(0).putInt(operation).put((byte) operation);
    body.accept(request);
    var frame = new byte[request.position()];
    request.putInt(0, frame.length - 4).get(0, frame);
    process.write(frame);
  }
}
