package tapgate.phone;

import android.graphics.Rect;
import android.os.Build;
import android.os.IBinder;
import android.view.IWindow;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.view.WindowManagerGlobal;
import java.util.List;

/** The calls that each {@code ViewRootImpl} makes on the window manager. */
final class WindowSession implements Calls.Answers {
  /** In the result of a relayout, before API 33. */
  private static final int RELAYOUT_IN_TOUCH_MODE = 1;

  private final Windows windows;

  WindowSession(Windows windows) {
    this.windows = windows;
  }

  @Override
  public Object answer(String method, Calls.Arguments arguments) {
    switch (method) {
      case "addToDisplay", "addToDisplayAsUser" -> {
        WindowState window =
            windows.add(arguments.first(IWindow.class), arguments.first(LayoutParams.class));
        windows.frames.answerAdd(window, arguments);
        return WindowManagerGlobal.ADD_FLAG_APP_VISIBLE
            | WindowManagerGlobal.ADD_FLAG_IN_TOUCH_MODE;
      }
      case "relayout", "relayout2" -> {
        windows.frames.answerRelayout(relayout(arguments), arguments);
        return Build.VERSION.SDK_INT < 33 ? RELAYOUT_IN_TOUCH_MODE : 0;
      }
      case "relayoutAsync", "relayoutAsync2" -> relayout(arguments);
      case "remove" -> windows.remove(arguments.first(IBinder.class));
      case "getDisplayFrame" -> {
        WindowState window = windows.find(arguments.first(IBinder.class));
        if (window != null) {
          arguments.first(Rect.class).set(window.placement.displayFrame());
        }
      }
      case "getInTouchMode" -> {
        return true;
      }
      default -> {}
    }
    return null;
  }

  private WindowState relayout(Calls.Arguments arguments) {
    WindowState window = windows.find(arguments.first(IBinder.class));
    // Before API 31 a sequence number comes first.
    List<Integer> numbers = arguments.all(Integer.class);
    int first = Build.VERSION.SDK_INT < 31 ? 1 : 0;
    windows.relayout(
        window,
        arguments.first(LayoutParams.class),
        numbers.get(first),
        numbers.get(first + 1),
        numbers.get(first + 2) == View.VISIBLE);
    return window;
  }
}
