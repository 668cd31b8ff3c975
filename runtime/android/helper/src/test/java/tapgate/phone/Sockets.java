package tapgate.phone;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/** A Unix socket that gives each connection a thread. */
final class Sockets {
  interface Service {
    void serve(SocketChannel connection) throws IOException;
  }

  private final ServerSocketChannel listener;
  private final Service service;

  Sockets(Path path, Service service) throws IOException {
    listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    listener.bind(UnixDomainSocketAddress.of(path));
    this.service = service;
  }

  void acceptForever() {
    try {
      while (true) {
        SocketChannel connection = listener.accept();
        new Thread(() -> serve(connection), "connection").start();
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static void close(Closeable channel) {
    try {
      channel.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void serve(SocketChannel connection) {
    try (connection) {
      service.serve(connection);
    } catch (IOException otherEndGone) {
      // A client may leave at any time.
    }
  }
}
