package tapgate.helper;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Reads frames, hands each to its operation's thread, and writes the replies. */
final class Server {
  private static final byte[] GREETING = {0, 'T', 'A', 'P', 'G', 'A', 'T', 'E'};

  private final Operations operations;
  private final OutputStream replies;
  private final Executor[] lanes = new Executor[256];

  Server(Operations operations, OutputStream replies) {
    this.operations = operations;
    this.replies = replies;
  }

  /** Returns when the host closes its end. */
  void serve(InputStream stream) throws IOException {
    replies.write(GREETING);
    DataInputStream requests = new DataInputStream(new BufferedInputStream(stream));
    while (true) {
      Request request;
      try {
        request = Request.read(requests);
      } catch (EOFException closed) {
        return;
      }
      lane(request.operation).execute(() -> send(operations.answer(request)));
    }
  }

  /** One thread for each operation keeps its requests in order. Only waits may overlap. */
  private Executor lane(int operation) {
    if (lanes[operation] == null) {
      lanes[operation] =
          operation == Operations.WAIT
              ? Executors.newCachedThreadPool()
              : Executors.newSingleThreadExecutor();
    }
    return lanes[operation];
  }

  private synchronized void send(Reply reply) {
    try {
      reply.writeTo(replies);
    } catch (IOException hostGone) {
      // Stdin closes with stdout, and that ends the helper with its fingers lifted.
      Fallback.report("reply", hostGone);
    }
  }
}
