package tapgate.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** A connection to the rig phone's control socket: one JSON object a line, each way. */
final class Control implements AutoCloseable {
  private static final ThreadLocal<Control> OF_THREAD = ThreadLocal.withInitial(Control::new);

  private final SocketChannel channel;
  private ByteBuffer received = ByteBuffer.allocate(1 << 16);

  Control() {
    try {
      Path socket = Path.of(System.getenv("RIG_PHONE"), "socket", "control");
      channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Asks on this thread's own connection, so that a slow answer delays no other thread. */
  static Answer ask(String request) {
    Control control = OF_THREAD.get();
    control.send(request);
    return control.receive();
  }

  /** The number that goes up whenever the phone's screen changes. Cheap, unlike {@code state}. */
  static long version() {
    return ask("{\"op\":\"changed\",\"since\":-1,\"timeout\":0}").number("version");
  }

  void send(String request) {
    ByteBuffer line = ByteBuffer.wrap(request.concat("\n").getBytes(StandardCharsets.UTF_8));
    try {
      channel.write(line);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Whether an answer starts to arrive in that time. */
  boolean answersWithin(long millis) {
    try {
      boolean ready;
      try (Selector selector = Selector.open()) {
        channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
        ready = selector.select(millis) > 0;
      }
      channel.configureBlocking(true);
      return ready;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** The answer holds this connection's buffer, so it lasts until the next one is received. */
  Answer receive() {
    received.clear();
    try {
      do {
        if (!received.hasRemaining()) {
          received = ByteBuffer.allocate(4 * received.capacity()).put(received.flip());
        }
        if (channel.read(received) < 0) {
          throw new IOException("the rig closed its control socket");
        }
      } while (received.get(received.position() - 1) != '\n');
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return new Answer(received.array(), received.position()).orThrow();
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char character : text.toCharArray()) {
      if (character < ' ' || character > '~' || character == '"' || character == '\\') {
        quoted.append("\\u").append(Integer.toHexString(0x10000 | character), 1, 5);
      } else {
        quoted.append(character);
      }
    }
    return quoted.append('"').toString();
  }
}
