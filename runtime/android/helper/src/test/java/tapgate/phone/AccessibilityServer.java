package tapgate.phone;

import android.content.BroadcastReceiver;
import android.content.ComponentName;
import android.content.Context;
import android.content.ContextWrapper;
import android.content.Intent;
import android.content.IntentFilter;
import android.content.pm.PackageManager;
import android.graphics.Matrix;
import android.graphics.Rect;
import android.os.Build;
import android.os.Handler;
import android.os.IBinder;
import android.os.Looper;
import android.os.PermissionEnforcer;
import android.os.Process;
import android.os.UserHandle;
import android.util.Pair;
import android.view.MagnificationSpec;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.IAccessibilityManager;
import com.android.server.LocalServices;
import com.android.server.accessibility.AccessibilityManagerService;
import java.util.List;
import org.robolectric.shadows.ShadowBinder;
import org.robolectric.shadows.ShadowServiceManager;
import org.robolectric.util.ReflectionHelpers;

/** Starts Android's accessibility server, with stubs for the services around it. */
final class AccessibilityServer {
  private static final String WINDOW_MANAGER = "com.android.server.wm.WindowManagerInternal";

  private final Windows windows;
  private final AccessibilityWindows list;

  private AccessibilityServer(Windows windows) {
    this.windows = windows;
    list = new AccessibilityWindows(windows);
  }

  static void start(Context context, Windows windows) {
    // The server lets the system speak for any package, and here one process has several.
    ShadowBinder.setCallingUid(Process.SYSTEM_UID);
    int level = Build.VERSION.SDK_INT;
    addLocal(
        Calls.load(level < 29 ? "android.view.WindowManagerInternal" : WINDOW_MANAGER),
        new AccessibilityServer(windows)::answerForWindowManager);
    if (level < 34) {
      addLocal(Calls.load("android.os.UserManagerInternal"), AccessibilityServer::answerForOthers);
    } else {
      for (String name :
          List.of(
              "android.content.pm.PackageManagerInternal",
              "com.android.server.pm.UserManagerInternal",
              "com.android.server.wm.ActivityTaskManagerInternal")) {
        addLocal(Calls.load(name), AccessibilityServer::answerForOthers);
      }
    }
    IBinder server =
        Threads.on(
            Threads.SYSTEM, () -> new AccessibilityManagerService(new SystemContext(context)));
    ShadowServiceManager.addBinderService(
        Context.ACCESSIBILITY_SERVICE,
        IAccessibilityManager.class,
        IAccessibilityManager.Stub.asInterface(server));
    ReflectionHelpers.setStaticField(AccessibilityManager.class, "sInstance", null);
  }

  private Object answerForWindowManager(String method, Calls.Arguments arguments) {
    WindowState window = windows.find(arguments.first(IBinder.class));
    Rect frame = window == null ? new Rect() : window.frame();
    switch (method) {
      case "setWindowsForAccessibilityCallback" -> list.reportTo(arguments.values().getLast());
      case "computeWindowsForAccessibility" -> windows.announce();
      case "getWindowFrame" -> arguments.first(Rect.class).set(frame);
      case "getFocusedWindowToken", "getFocusedWindowTokenFromWindowStates" -> {
        WindowState focused = windows.focused();
        return focused == null ? null : focused.token();
      }
      case "getWindowTransformationMatrixAndMagnificationSpec" -> {
        return new Pair<>(
            window == null ? new Matrix() : window.toScreen(), new MagnificationSpec());
      }
      case "getAccessibilityController" -> {
        return Calls.implement(
            Calls.load(WINDOW_MANAGER + "$AccessibilityControllerInternal"),
            AccessibilityServer::answerForOthers);
      }
      default -> {}
    }
    return null;
  }

  private static Object answerForOthers(String method, Calls.Arguments arguments) {
    return switch (method) {
      case "getSystemUiServiceComponent" -> new ComponentName(SystemBars.PACKAGE, "Service");
      case "isSameApp" -> true;
      default -> null;
    };
  }

  private static <T> void addLocal(Class<T> type, Calls.Answers answers) {
    LocalServices.addService(type, Calls.implement(type, answers));
  }

  /** The system server's own looper, every permission, no other services and no broadcasts. */
  private static final class SystemContext extends ContextWrapper {
    private final PackageManager packages =
        Calls.implement(PackageManager.class, AccessibilityServer::answerForOthers);

    SystemContext(Context base) {
      super(base);
    }

    @Override
    public Looper getMainLooper() {
      return Threads.SYSTEM.getLooper();
    }

    @Override
    public PackageManager getPackageManager() {
      return packages;
    }

    @Override
    public Object getSystemService(String name) {
      return name.equals(PERMISSION_ENFORCER_SERVICE)
          ? Permissive.create()
          : super.getSystemService(name);
    }

    @Override
    public int checkPermission(String permission, int pid, int uid) {
      return PackageManager.PERMISSION_GRANTED;
    }

    @Override
    public int checkCallingPermission(String permission) {
      return PackageManager.PERMISSION_GRANTED;
    }

    @Override
    public int checkCallingOrSelfPermission(String permission) {
      return PackageManager.PERMISSION_GRANTED;
    }

    @Override
    public void enforceCallingPermission(String permission, String message) {}

    @Override
    public void enforceCallingOrSelfPermission(String permission, String message) {}

    @Override
    public Intent registerReceiverAsUser(
        BroadcastReceiver receiver,
        UserHandle user,
        IntentFilter filter,
        String permission,
        Handler handler) {
      return null;
    }

    @Override
    public Intent registerReceiverAsUser(
        BroadcastReceiver receiver,
        UserHandle user,
        IntentFilter filter,
        String permission,
        Handler handler,
        int flags) {
      return null;
    }
  }

  private static final class Permissive extends PermissionEnforcer {
    /** Typed so that levels without the base class never load it. */
    static Object create() {
      return new Permissive();
    }

    @Override
    public void enforcePermission(String permission, int pid, int uid) {}
  }
}
