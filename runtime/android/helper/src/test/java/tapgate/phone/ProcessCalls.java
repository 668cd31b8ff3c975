package tapgate.phone;

import android.app.ActivityThread;
import android.os.Looper;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;

/** What the helper's calls on its own process do here. {@link HelperLoader} links them by name. */
public final class ProcessCalls {
  private ProcessCalls() {}

  public static ActivityThread systemMain() {
    Phone.booted().link("systemMain");
    return ActivityThread.currentActivityThread();
  }

  public static void prepareMainLooper() {
    Looper.prepare();
    HelperProcess.current().mainLooper = Looper.myLooper();
  }

  public static Looper getMainLooper() {
    return HelperProcess.current().mainLooper;
  }

  public static FileDescriptor dup(FileDescriptor descriptor) {
    return descriptor;
  }

  public static FileDescriptor dup2(FileDescriptor descriptor, int number) {
    return descriptor;
  }

  public static void halt(Runtime runtime, int status) {
    HelperProcess.current().end(status);
  }

  public static void setDefaultUncaughtExceptionHandler(Thread.UncaughtExceptionHandler handler) {
    HelperProcess.current().onUncaught = handler;
  }

  public static PrintStream err() {
    HelperProcess.endThreadIfDead();
    return HelperProcess.current().stderr;
  }

  public static void printStackTrace(Throwable failure) {
    failure.printStackTrace(err());
  }

  public static final class Stdin extends FileInputStream {
    private final HelperProcess process = HelperProcess.current();

    public Stdin(FileDescriptor ignored) {
      super(new FileDescriptor());
    }

    @Override
    public int read(byte[] bytes, int start, int length) throws IOException {
      try {
        return process.stdin.read(bytes, start, length);
      } finally {
        HelperProcess.endThreadIfDead();
      }
    }

    @Override
    public int available() throws IOException {
      return process.stdin.available();
    }
  }

  public static final class Stdout extends FileOutputStream {
    private final HelperProcess process = HelperProcess.current();

    public Stdout(FileDescriptor ignored) {
      super(new FileDescriptor());
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      write(bytes, 0, bytes.length);
    }

    @Override
    public void write(byte[] bytes, int start, int length) throws IOException {
      HelperProcess.endThreadIfDead();
      process.stdout.write(bytes, start, length);
    }
  }
}
