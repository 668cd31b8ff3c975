package tapgate.phone;

import android.content.Context;
import android.content.pm.ApplicationInfo;
import android.content.pm.PackageInfo;
import android.graphics.Bitmap;
import android.hardware.input.IInputManager;
import android.os.IPowerManager;
import android.view.IWindowManager;
import android.view.IWindowSession;
import android.view.InputEvent;
import android.view.WindowManagerGlobal;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.Shadows;
import org.robolectric.shadows.ShadowPausedLooper;
import org.robolectric.util.ReflectionHelpers;

/** The phone's parts, put together. There is one phone for each API level in a JVM. */
public final class Phone {
  private static Phone booted;

  private final Context context = RuntimeEnvironment.getApplication();

  public final Windows windows = new Windows(new Display(context));
  public final Keyboard keyboard = new Keyboard(windows);
  public final Activities activities = new Activities(windows, keyboard);
  public final InputDispatcher input = new InputDispatcher(windows, keyboard, activities);
  public volatile boolean locked;

  /** Gives half of each screenshot, as some phones do at a resolution that is not their own. */
  public volatile boolean cropsScreenshots;

  /** The names of hidden methods that this phone lacks, as a vendor's build may. */
  public final Set<String> missing = ConcurrentHashMap.newKeySet();

  private Phone() {}

  public static Phone booted() {
    if (booted == null) {
      booted = new Phone();
      booted.boot();
    }
    return booted;
  }

  /** Undoes every fault that a test has set. */
  public void mend() {
    missing.clear();
    locked = false;
    cropsScreenshots = false;
    input.awake = true;
    input.gate = event -> true;
    windows.withholdList(false);
  }

  void link(String method) {
    if (missing.contains(method)) {
      throw new NoSuchMethodError(method);
    }
  }

  /** Null where Robolectric cannot draw. */
  public Bitmap screenshot() {
    Bitmap whole = Compositor.compose(windows);
    return cropsScreenshots
        ? Bitmap.createBitmap(whole, 0, 0, whole.getWidth() / 2, whole.getHeight() / 2)
        : whole;
  }

  @SuppressWarnings("deprecation") // Robolectric has no other way to let a looper die quietly.
  private void boot() {
    // Otherwise whoever next posts to a dead helper's looper gets the exception that ended it.
    ShadowPausedLooper.setIgnoreUncaughtExceptions(true);
    addServices();
    installShell();
    AccessibilityServer.start(context, windows);
    activities.start();
    Threads.on(
        Threads.SYSTEM_UI,
        () -> {
          Launcher.show(context, activities);
          SystemBars.show(context, windows.display, input);
          keyboard.attach(context, input);
          return null;
        });
    Threads.await("the launcher", () -> windows.focused() != null);
  }

  private void addServices() {
    IWindowSession session = Calls.implement(IWindowSession.class, new WindowSession(windows));
    Calls.addService(
        Context.WINDOW_SERVICE,
        IWindowManager.class,
        (method, arguments) ->
            switch (method) {
              case "openSession" -> session;
              case "isKeyguardLocked" -> locked;
              case "hasNavigationBar", "isInTouchMode", "useBLAST" -> true;
              case "getCurrentAnimatorScale" -> 1f;
              default -> null;
            });
    ReflectionHelpers.setStaticField(WindowManagerGlobal.class, "sWindowManagerService", null);
    Calls.addService(
        Context.POWER_SERVICE,
        IPowerManager.class,
        (method, arguments) -> method.equals("isInteractive") ? input.awake : null);
    Calls.addService(
        Context.INPUT_SERVICE,
        IInputManager.class,
        (method, arguments) ->
            switch (method) {
              case "injectInputEvent" ->
                  input.inject(arguments.first(InputEvent.class), arguments.first(Integer.class));
              case "getInputDeviceIds" -> new int[0];
              default -> null;
            });
    Toasts.start(context);
  }

  private void installShell() {
    PackageInfo shell = new PackageInfo();
    shell.packageName = "com.android.shell";
    shell.applicationInfo = new ApplicationInfo();
    shell.applicationInfo.packageName = shell.packageName;
    Shadows.shadowOf(context.getPackageManager()).installPackage(shell);
  }
}
