package tapgate.helper;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import tapgate.phone.HelperProcess;
import tapgate.phone.Threads;

/** Starts a helper on the phone and speaks to it in frames, as tapgate does. */
final class Host {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int ASLEEP = 2;
  static final int FROZEN = 3;
  static final int UNABLE = 4;

  final HelperProcess process;

  private final Pipe stdin;
  private final Queue<byte[]> writes = new ConcurrentLinkedQueue<>();
  private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();

  Host() {
    try {
      stdin = Pipe.open();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    OutputStream stdout =
        new ByteArrayOutputStream() {
          @Override
          public void write(byte[] bytes, int start, int length) {
            writes.add(Arrays.copyOfRange(bytes, start, start + length));
          }
        };
    process =
        HelperProcess.start(
            Channels.newInputStream(stdin.source()), stdout, new PrintStream(stderr));
  }

  static Host connected() {
    Host host = new Host();
    assertArrayEquals("\0TAPGATE".getBytes(StandardCharsets.US_ASCII), host.nextWrite());
    return host;
  }

  void send(byte[] bytes) {
    try {
      stdin.sink().write(ByteBuffer.wrap(bytes));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Fails unless one write held one whole frame. */
  Wire.Answer nextAnswer() {
    return new Wire.Answer(nextWrite());
  }

  Wire.Answer attempt(int operation, Object... fields) {
    send(Wire.request(1, operation, fields));
    return nextAnswer();
  }

  /** Asks again while the app counts as frozen, as it may on a busy machine. */
  Wire.Answer ask(int operation, Object... fields) {
    Wire.Answer answer =
        Threads.awaitValue(
            "the app to answer", () -> attempt(operation, fields), reply -> !timedOut(reply));
    assertEquals(answer.status == FAILED ? answer.string() : "status", DONE, answer.status);
    return answer;
  }

  /** A change that came too late can be asked for again, since each one sets a whole value. */
  private static boolean timedOut(Wire.Answer answer) {
    return answer.status == FROZEN
        || answer.status == FAILED
            && new Wire.Answer(answer.frame).string().contains("the app stopped responding");
  }

  /** The message of a request that must fail. */
  String failure(int operation, Object... fields) {
    Wire.Answer answer = attempt(operation, fields);
    assertEquals(FAILED, answer.status);
    return answer.string();
  }

  /** One in which no app is frozen. */
  Wire.Tree tree() {
    return Threads.awaitValue(
        "a whole tree", () -> ask(Operations.TREE).tree(), tree -> tree.frozen() == null);
  }

  /** Closes stdin, and returns the exit status. */
  int dismiss() {
    try {
      stdin.sink().close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return exitStatus();
  }

  int exitStatus() {
    Threads.await("the helper to exit", process.exit::isDone);
    return process.exit.join();
  }

  String stderr() {
    return stderr.toString(StandardCharsets.UTF_8);
  }

  private byte[] nextWrite() {
    Threads.await("the helper to write", () -> !writes.isEmpty() || process.isDead());
    if (writes.isEmpty()) {
      throw new AssertionError("the helper has exited: " + stderr());
    }
    return writes.remove();
  }
}
