package tapgate.phone;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import tapgate.apps.Apps;

/** Runs a helper once, so that the classes it needs are loaded before anything is timed. */
final class WarmUp {
  private static final int GREETING_BYTES = 8;
  private static final byte TREE = 3;

  private WarmUp() {}

  static void run(Phone phone) throws IOException {
    phone.activities.open(Apps.ALL.firstEntry().getValue());
    Pipe requests = Pipe.open();
    Pipe replies = Pipe.open();
    HelperProcess helper =
        HelperProcess.start(
            Channels.newInputStream(requests.source()),
            Channels.newOutputStream(replies.sink()),
            System.err);
    helper.exit.thenRun(() -> Sockets.close(replies.sink()));
    try (OutputStream input = Channels.newOutputStream(requests.sink());
        DataInputStream output = new DataInputStream(Channels.newInputStream(replies.source()))) {
      output.skipNBytes(GREETING_BYTES);
      input.write(ByteBuffer.allocate(9).putInt(5).putInt(1).put(TREE).array());
      output.skipNBytes(output.readInt());
    }
    helper.exit.join();
    phone.activities.goHome();
  }
}
