package tapgate.phone;

import android.os.Looper;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** One run of the helper's {@code Main}, with its own classes, threads, streams and death. */
public final class HelperProcess {
  private static final int KILLED = 137;

  /** Null in the threads of the system and the apps. */
  private static final InheritableThreadLocal<HelperProcess> CURRENT =
      new InheritableThreadLocal<>();

  /** Completes with the status, once Android has heard of the death. */
  public final CompletableFuture<Integer> exit = new CompletableFuture<>();

  final InputStream stdin;
  final OutputStream stdout;
  final PrintStream stderr;
  volatile Looper mainLooper;
  volatile Thread.UncaughtExceptionHandler onUncaught = this::crash;

  private final AtomicBoolean dead = new AtomicBoolean();
  private final List<Runnable> onDeath = new CopyOnWriteArrayList<>();
  private final ThreadGroup threads =
      new ThreadGroup("helper") {
        @Override
        public void uncaughtException(Thread thread, Throwable failure) {
          if (!isDead()) {
            onUncaught.uncaughtException(thread, failure);
          }
        }
      };

  private HelperProcess(InputStream stdin, OutputStream stdout, PrintStream stderr) {
    this.stdin = stdin;
    this.stdout = stdout;
    this.stderr = stderr;
  }

  public static HelperProcess start(InputStream stdin, OutputStream stdout, PrintStream stderr) {
    HelperProcess process = new HelperProcess(stdin, stdout, stderr);
    Thread main = new Thread(process.threads, process::runMain, "helper main");
    main.setDaemon(true);
    main.start();
    return process;
  }

  /** The process on whose behalf this thread runs, or null if that is not a helper. */
  public static HelperProcess current() {
    return CURRENT.get();
  }

  /** Moves this thread into another process, as a binder call does. */
  public static void enter(HelperProcess process) {
    CURRENT.set(process);
  }

  /** A JVM cannot stop a thread, so those of a dead helper end when they next call on Android. */
  public static void endThreadIfDead() {
    if (current() != null && current().isDead()) {
      throw new Error("the helper's process has ended");
    }
  }

  public boolean isDead() {
    return dead.get();
  }

  public void onDeath(Runnable action) {
    onDeath.add(action);
  }

  public void kill() {
    end(KILLED);
    exit.join();
  }

  void end(int status) {
    if (dead.compareAndSet(false, true)) {
      Threads.SYSTEM.post(() -> {
        onDeath.forEach(Runnable::run);
        exit.complete(status);
        threads.interrupt();
      });
    }
  }

  private void crash(Thread thread, Throwable failure) {
    failure.printStackTrace(stderr);
    end(1);
  }

  private void runMain() {
    enter(this);
    try {
      Class.forName("tapgate.helper.Main", true, new HelperLoader())
          .getMethod("main", String[].class)
          .invoke(null, (Object) new String[0]);
    } catch (InvocationTargetException failure) {
      threads.uncaughtException(Thread.currentThread(), failure.getCause());
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException(failure);
    }
  }
}
