package tapgate.phone;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;

/**
 * Runs a helper for one tests/android-relay. Both ways carry chunks: a stream's number, a 32-bit
 * length and the bytes. An empty chunk closes stdin, and a connection that ends is a kill.
 */
final class Relay {
  private static final int STDOUT = 1;
  private static final int STDERR = 2;
  private static final int EXIT_STATUS = 3;

  private final SocketChannel connection;

  private Relay(SocketChannel connection) {
    this.connection = connection;
  }

  static void serve(SocketChannel connection) throws IOException {
    new Relay(connection).run();
  }

  private void run() throws IOException {
    Pipe stdin = Pipe.open();
    HelperProcess helper =
        HelperProcess.start(
            Channels.newInputStream(stdin.source()),
            stream(STDOUT),
            new PrintStream(stream(STDERR), true, StandardCharsets.UTF_8));
    helper.exit.thenAccept(this::sendStatus);
    DataInputStream chunks = new DataInputStream(Channels.newInputStream(connection));
    try {
      while (chunks.read() >= 0) {
        byte[] bytes = chunks.readNBytes(chunks.readInt());
        if (bytes.length == 0) {
          stdin.sink().close();
        } else {
          stdin.sink().write(ByteBuffer.wrap(bytes));
        }
      }
    } finally {
      helper.kill();
      stdin.sink().close();
      stdin.source().close();
    }
  }

  private OutputStream stream(int number) {
    return new OutputStream() {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value});
      }

      @Override
      public void write(byte[] bytes, int start, int length) throws IOException {
        send(number, ByteBuffer.wrap(bytes, start, length));
      }
    };
  }

  private void sendStatus(int status) {
    try {
      send(EXIT_STATUS, ByteBuffer.wrap(new byte[] {(byte) status}));
    } catch (IOException killed) {
      // Nobody is left to tell.
    }
  }

  private synchronized void send(int stream, ByteBuffer bytes) throws IOException {
    ByteBuffer chunk = ByteBuffer.allocate(5 + bytes.remaining());
    connection.write(chunk.put((byte) stream).putInt(bytes.remaining()).put(bytes).flip());
  }
}
