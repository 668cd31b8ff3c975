package tapgate.judge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.util.function.LongSupplier;

/** The screen's change events, which Maestro's app waits on through UI Automator. */
final class Events {
  /** Both the quiet that is waited for, and the longest wait. */
  private static final long IDLE = MILLISECONDS.toNanos(500);

  private long count;
  private long last = System.nanoTime() - IDLE;

  synchronized void note() {
    count++;
    last = System.nanoTime();
    notifyAll();
  }

  synchronized void awaitQuiet() throws IOException {
    var began = System.nanoTime();
    await(() -> Math.min(last - began, 0) + IDLE - (System.nanoTime() - began));
  }

  synchronized boolean comeWithin(int milliseconds) throws IOException {
    var seen = count;
    var deadline = System.nanoTime() + MILLISECONDS.toNanos(milliseconds);
    await(() -> count == seen ? deadline - System.nanoTime() : 0);
    return count != seen;
  }

  private void await(LongSupplier nanosecondsLeft) throws IOException {
    try {
      for (long left; (left = nanosecondsLeft.getAsLong()) > 0; ) {
        NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException error) {
      throw new IOException(error);
    }
  }
}
