package tapgate.judge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** One phone on the virtual adb server at this loopback port. */
record Adb(int port, String serial) {
  /** A command ended with a status other than 0. */
  static final class Refused extends IOException {
    private static final long serialVersionUID = 1;

    Refused(String message) {
      super(message);
    }
  }

  String shell(String line) throws IOException {
    try (var command = start(line)) {
      var output = new String(command.readAllBytes(), UTF_8);
      if (command.status != 0) {
        throw new Refused(line + " ended with " + command.status + ": " + output);
      }
      return output.strip();
    }
  }

  Command start(String line) throws IOException {
    var command = new Command(new Socket(InetAddress.getLoopbackAddress(), port));
    command.request("host:transport:" + serial);
    command.request("shell,v2,raw:" + line);
    return command;
  }

  static String quote(Object word) {
    return "'" + word.toString().replace("'", "'\\''") + "'";
  }

  /** A stream of the shell v2 protocol. It reads as stdout and stderr together. */
  static final class Command extends InputStream {
    private static final int EXIT = 3;

    private final Socket socket;
    private final DataInputStream packets;
    private int unread;
    private int status = -1;

    private Command(Socket socket) throws IOException {
      this.socket = socket;
      socket.setTcpNoDelay(true);
      packets = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    void write(byte[] stdin) throws IOException {
      var packet = ByteBuffer.allocate(5 + stdin.length).order(ByteOrder.LITTLE_ENDIAN);
      socket.getOutputStream().write(packet.put((byte) 0).putInt(stdin.length).put(stdin).array());
    }

    @Override
    public int read() throws IOException {
      while (unread == 0 && status < 0) {
        var kind = packets.readByte();
        unread = Integer.reverseBytes(packets.readInt());
        if (kind == EXIT) {
          status = packets.read();
        }
      }
      unread--;
      return status < 0 ? packets.read() : -1;
    }

    @Override
    public void close() throws IOException {
      socket.close();
    }

    private void request(String service) throws IOException {
      var length = service.getBytes(UTF_8).length;
      socket.getOutputStream().write("%04x%s".formatted(length, service).getBytes(UTF_8));
      if (!new String(packets.readNBytes(4), UTF_8).equals("OKAY")) {
        throw new IOException(
            service + " was refused: " + new String(packets.readAllBytes(), UTF_8));
      }
    }
  }
}
