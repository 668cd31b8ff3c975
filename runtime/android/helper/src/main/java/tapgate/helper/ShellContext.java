package tapgate.helper;

import android.app.ActivityManager;
import android.app.ActivityThread;
import android.app.LoadedApk;
import android.content.Context;
import android.content.pm.PackageManager;
import android.content.res.CompatibilityInfo;
import android.os.UserHandle;
import java.lang.reflect.Method;

/** A context of the shell's own package, where the phone lets one be made. */
final class ShellContext {
  private static final String SHELL_PACKAGE = "com.android.shell";

  private final ActivityThread thread;
  private Context context;

  ShellContext(ActivityThread thread) {
    this.thread = thread;
  }

  /**
   * Call on the main thread before anything else: Samsung's display code asks for the process's
   * {@code ActivityThread} and its configuration.
   */
  static ShellContext create() {
    return new ShellContext(
        Fallback.attempt("activity thread", () -> ActivityThread.systemMain(), null));
  }

  /** The shell belongs to user 0, whoever is using the phone. */
  static boolean isOwnUserCurrent() {
    return ActivityManager.getCurrentUser() == UserHandle.USER_SYSTEM;
  }

  Context forCurrentUser()
      throws ReflectiveOperationException, PackageManager.NameNotFoundException {
    return isOwnUserCurrent()
        ? get()
        : get()
            .createPackageContextAsUser(
                SHELL_PACKAGE, 0, UserHandle.of(ActivityManager.getCurrentUser()));
  }

  /**
   * Services check the caller's package against its user id. The system context, and every context
   * derived from it, claims to be {@code android}; so this one is made afresh, as an app's is.
   */
  synchronized Context get() throws ReflectiveOperationException {
    if (thread == null) {
      throw new IllegalStateException("this phone gives the helper no context");
    }
    if (context == null) {
      LoadedApk shell =
          thread.getPackageInfo(SHELL_PACKAGE, CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO, 0);
      Method create =
          Class.forName("android.app.ContextImpl")
              .getDeclaredMethod("createAppContext", ActivityThread.class, LoadedApk.class);
      create.setAccessible(true);
      context = (Context) create.invoke(null, thread, shell);
    }
    return context;
  }
}
