package tapgate.helper;

import android.hardware.input.IInputManager;
import android.os.IPowerManager;
import android.os.Looper;
import android.os.ServiceManager;
import android.system.ErrnoException;
import android.system.Os;
import android.view.IWindowManager;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** The process: connects to Android, serves the host on the standard streams, and leaves. */
public final class Main {
  private static final int STANDARD_OUTPUT = 1;

  /** Ample for a few events, and short enough that a frozen app cannot keep the helper alive. */
  private static final long RELEASE_MILLIS = 500;

  private Main() {}

  /** Started by {@code app_process}; takes no arguments. */
  @SuppressWarnings("deprecation") // Apps are given a main looper; this process must make its own.
  public static void main(String[] arguments) throws ErrnoException {
    // Android's own handler reports to logcat alone, and the host reads stderr.
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      exit(1);
    });
    OutputStream replies = takeStandardOutput();
    Looper.prepareMainLooper();
    ShellContext context = ShellContext.create();
    // Connecting waits for a callback on the looper, so it needs another thread.
    new Thread(() -> serve(context, replies), "requests").start();
    Looper.loop();
  }

  /** Points descriptor 1 at stderr, so that not even a vendor's native code can spoil a frame. */
  private static OutputStream takeStandardOutput() throws ErrnoException {
    FileDescriptor original = Os.dup(FileDescriptor.out);
    Os.dup2(FileDescriptor.err, STANDARD_OUTPUT);
    return new FileOutputStream(original);
  }

  private static void serve(ShellContext context, OutputStream replies) {
    Changes changes = new Changes();
    Automation automation = Automation.connect(Looper.getMainLooper(), changes);
    IInputManager input = IInputManager.Stub.asInterface(ServiceManager.getService("input"));
    Screen screen =
        new Screen(
            IPowerManager.Stub.asInterface(ServiceManager.getService("power")),
            IWindowManager.Stub.asInterface(ServiceManager.getService("window")));
    Operations operations = new Operations(automation, changes, screen, input, context);
    int status = 0;
    try {
      new Server(operations, replies).serve(new FileInputStream(FileDescriptor.in));
    } catch (IOException failure) {
      failure.printStackTrace();
      status = 1;
    }
    Thread release = new Thread(operations::stopInput, "release");
    release.start();
    try {
      release.join(RELEASE_MILLIS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    exit(status);
  }

  /**
   * Android frees the automation slot when its holder dies. Calling {@code disconnect} would also
   * put back the rotation lock of the moment of connecting, undoing the owner's later choice.
   */
  private static void exit(int status) {
    Runtime.getRuntime().halt(status);
  }
}
