package tapgate.helper;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/**
 * Runs the calls that an app's main thread must answer. Android waits 5 s for each and cannot be
 * interrupted, so they run on other threads and are left behind when the app is silent.
 */
final class Errands {
  /** For a call that goes to whichever window is active. */
  static final int UNKNOWN_WINDOW = -1;

  /** Longer than an app's worst ordinary frame, and short enough to answer within 2 s. */
  private static final long SILENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(1800);

  /** For a window that has left a call unanswered: an app that has recovered answers at once. */
  private static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final Executor threads;

  /** By window, the call that was left behind and has not returned. */
  private final Map<Integer, Errand<?>> stuck = new HashMap<>();

  Errands(Executor threads) {
    this.threads = threads;
  }

  /** The app did not answer in time. */
  static final class Frozen extends Exception {
    private static final long serialVersionUID = 1;
  }

  /** How work shows that it is slow and not stuck. */
  interface Progress {
    /** Call after each answer. Throws once the work has been given up. */
    void made();
  }

  <T> Errand<T> start(int window, Function<Progress, T> work) {
    Errand<T> errand = new Errand<>(window, work);
    errand.begin();
    return errand;
  }

  /** For work that changes something: an app that wakes later may still carry it out. */
  <T> T act(int window, Function<Progress, T> work) throws InterruptedException {
    try {
      return start(window, work).result();
    } catch (Frozen silent) {
      throw new IllegalStateException("the app stopped responding, and may yet do it");
    }
  }

  synchronized boolean anyStuck() {
    stuck.values().removeIf(errand -> errand.task.isDone());
    return !stuck.isEmpty();
  }

  private synchronized Errand<?> stuckOn(int window) {
    return anyStuck() ? stuck.get(window) : null;
  }

  private synchronized void leaveBehind(Errand<?> errand) {
    // The next such call may go to another app.
    if (errand.window != UNKNOWN_WINDOW) {
      stuck.put(errand.window, errand);
    }
  }

  /** Work on one window. */
  final class Errand<T> implements Progress {
    private final int window;
    private final FutureTask<T> task;
    private Errand<?> blocker;
    private long lastAnswer;
    private boolean givenUp;

    private Errand(int window, Function<Progress, T> work) {
      this.window = window;
      task = new FutureTask<>(() -> work.apply(this));
    }

    @Override
    public synchronized void made() {
      if (givenUp) {
        throw new IllegalStateException("the work was given up");
      }
      lastAnswer = System.nanoTime();
    }

    T result() throws Frozen, InterruptedException {
      while (blocker != null) {
        if (!blocker.endsWithin(timeLeft(GRACE_NANOS))) {
          throw new Frozen();
        }
        begin();
      }
      while (!endsWithin(timeLeft(SILENCE_NANOS))) {
        if (giveUpIfSilent()) {
          leaveBehind(this);
          throw new Frozen();
        }
      }
      try {
        return task.get();
      } catch (ExecutionException failure) {
        if (failure.getCause() instanceof Error) {
          throw (Error) failure.getCause();
        }
        throw (RuntimeException) failure.getCause();
      }
    }

    /** Nothing more is asked of a window until it has answered, so threads cannot pile up. */
    private void begin() {
      made();
      blocker = stuckOn(window);
      if (blocker == null) {
        threads.execute(task);
      }
    }

    private synchronized long timeLeft(long allowed) {
      return lastAnswer + allowed - System.nanoTime();
    }

    private synchronized boolean giveUpIfSilent() {
      givenUp = timeLeft(SILENCE_NANOS) <= 0;
      return givenUp;
    }

    private boolean endsWithin(long nanos) throws InterruptedException {
      try {
        task.get(nanos, TimeUnit.NANOSECONDS);
      } catch (ExecutionException | TimeoutException failedOrLate) {
        return task.isDone();
      }
      return true;
    }
  }
}
