package tapgate.phone;

import android.os.Handler;
import android.os.HandlerThread;
import android.os.Looper;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The phone's loopers, each standing for a process, and ways to wait for them. */
public final class Threads {
  /** The apps' main thread. */
  public static final Handler MAIN = new Handler(Looper.getMainLooper());

  static final Handler SYSTEM = start("system server");
  static final Handler SYSTEM_UI = start("system ui");

  /** Reached only by a hang, even on a busy machine. */
  private static final long PATIENCE_SECONDS = 120;

  private Threads() {}

  public static <T> T onMain(Callable<T> work) {
    return on(MAIN, work);
  }

  public static void await(String what, BooleanSupplier condition) {
    awaitValue(what, condition::getAsBoolean, holds -> holds);
  }

  /** The first reading that is wanted. */
  public static <T> T awaitValue(String what, Supplier<T> read, Predicate<T> wanted) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    while (true) {
      T reading = read.get();
      if (wanted.test(reading)) {
        return reading;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("gave up waiting for " + what + ", at " + reading);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
  }

  static <T> T on(Handler thread, Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    thread.post(task);
    try {
      return task.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException failure) {
      throw new IllegalStateException(failure.getCause());
    } catch (InterruptedException | TimeoutException failure) {
      throw new IllegalStateException(thread.getLooper() + " did not answer", failure);
    }
  }

  private static Handler start(String name) {
    HandlerThread thread = new HandlerThread(name);
    thread.setDaemon(true);
    thread.start();
    return new Handler(thread.getLooper());
  }
}
