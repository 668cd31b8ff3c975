package tapgate.phone;

import static android.view.WindowManager.LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH;
import static org.robolectric.util.ReflectionHelpers.getField;
import static org.robolectric.util.ReflectionHelpers.setField;

import android.graphics.Point;
import android.graphics.Rect;
import android.graphics.Region;
import android.os.Build;
import android.os.IBinder;
import android.view.WindowInfo;
import java.util.ArrayList;
import java.util.List;
import org.robolectric.util.ReflectionHelpers;

/** Tells the accessibility server of the windows on the screen, as the window manager does. */
final class AccessibilityWindows {
  private static final String WINDOW_OF_37 =
      "com.android.server.wm.AccessibilityWindowsPopulator$AccessibilityWindow";

  /** In {@code android.os.InputConfig}. */
  private static final int NOT_TOUCHABLE = 1 << 3;

  private final Windows windows;
  private volatile Object callback;
  private volatile List<?> reported;

  AccessibilityWindows(Windows windows) {
    this.windows = windows;
    windows.onChange(this::report);
  }

  /** Null while no service wants windows. */
  void reportTo(Object callback) {
    this.callback = callback;
    reported = null;
    windows.announce();
  }

  private void report() {
    Object server = callback;
    List<WindowState> shown = windows.shownToAccessibility();
    WindowState focused = windows.focused();
    if (server == null || focused == null) {
      return;
    }
    // Each report is an event, and the helper counts those as changes.
    List<?> summary = shown.stream().map(window -> summary(window, server, focused)).toList();
    if (summary.equals(reported)) {
      return;
    }
    reported = summary;
    int level = Build.VERSION.SDK_INT;
    if (level >= 37) {
      // At this level the server itself picks the windows that matter.
      Point size = new Point(windows.display.width(), windows.display.height());
      List<Object> all = shown.stream().map(window -> describeFor37(window, focused)).toList();
      Calls.call(server, "onAccessibilityWindowsChanged", true, 0, focused.token(), size, all);
    } else if (level >= 34) {
      Calls.call(
          server,
          "onWindowsForAccessibilityChanged",
          true,
          0,
          focused.token(),
          reachable(shown, focused));
    } else {
      Calls.call(server, "onWindowsForAccessibilityChanged", reachable(shown, focused));
    }
  }

  /** The server lists a window only once that has connected, which gives the window an id. */
  private static List<?> summary(WindowState window, Object server, WindowState focused) {
    Object id = getField(getField(window.root, "mAttachInfo"), "mAccessibilityWindowId");
    return List.of(server, window, window.frame(), window.attributes.flags, window == focused, id);
  }

  /** The focused window, and those that a finger can reach: none under a touch-modal one. */
  private List<WindowInfo> reachable(List<WindowState> shown, WindowState focused) {
    List<WindowInfo> listed = new ArrayList<>();
    Region free = new Region(windows.display.bounds());
    for (WindowState window : shown) {
      boolean reached =
          window.isTouchable() && new Region(free).op(window.frame(), Region.Op.INTERSECT);
      if (reached || window == focused) {
        WindowInfo info = describe(window, focused);
        // From API 28 the server wants the place in the list, and turns it round.
        info.layer = Build.VERSION.SDK_INT >= 28 ? listed.size() : shown.size() - listed.size();
        listed.add(info);
        free.op(touchable(window), Region.Op.DIFFERENCE);
      }
    }
    List<IBinder> tokens = listed.stream().map(info -> info.token).toList();
    listed.stream()
        .filter(info -> !tokens.contains(info.parentToken))
        .forEach(info -> info.parentToken = null);
    return listed;
  }

  private Rect touchable(WindowState window) {
    return window.isTouchModal() ? windows.display.bounds() : window.frame();
  }

  private static WindowInfo describe(WindowState window, WindowState focused) {
    WindowInfo info = WindowInfo.obtain();
    info.token = window.token();
    info.parentToken = window.parent == null ? null : window.parent.token();
    info.type = window.attributes.type;
    info.title = window.attributes.accessibilityTitle;
    info.focused = window == focused;
    if (Build.VERSION.SDK_INT >= 34) {
      info.displayId = 0;
      window.toScreen().getValues(info.mTransformMatrix);
      info.regionInScreen.set(window.frame());
      info.hasFlagWatchOutsideTouch = window.has(FLAG_WATCH_OUTSIDE_TOUCH);
    } else {
      ReflectionHelpers.<Rect>getField(info, "boundsInScreen").set(window.frame());
    }
    return info;
  }

  private Object describeFor37(WindowState window, WindowState focused) {
    Object described = ReflectionHelpers.newInstance(Calls.load(WINDOW_OF_37));
    setField(described, "mWindowInfo", describe(window, focused));
    setField(described, "mType", window.attributes.type);
    setField(described, "mIsFocused", window == focused);
    setField(described, "mInputConfig", window.isTouchable() ? 0 : NOT_TOUCHABLE);
    ReflectionHelpers.<Region>getField(described, "mTouchableRegionInWindow").set(window.frame());
    ReflectionHelpers.<Region>getField(described, "mTouchableRegionInScreen")
        .set(window.isTouchable() ? touchable(window) : new Rect());
    return described;
  }
}
