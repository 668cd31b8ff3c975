package tapgate.phone;

import static android.view.WindowManager.LayoutParams.FIRST_SUB_WINDOW;
import static android.view.WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE;
import static android.view.WindowManager.LayoutParams.LAST_SUB_WINDOW;
import static android.view.WindowManager.LayoutParams.TYPE_BASE_APPLICATION;
import static android.view.WindowManager.LayoutParams.TYPE_INPUT_METHOD;

import android.os.Build;
import android.os.IBinder;
import android.view.IWindow;
import android.view.WindowManager.LayoutParams;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The window manager: which windows there are, their order, their places and the focus. */
public final class Windows {
  public final Display display;

  final Frames frames;

  /** In the order of their coming. */
  private final List<WindowState> all = new ArrayList<>();

  private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
  private volatile List<WindowState> shown = List.of();
  private volatile WindowState focused;
  private volatile boolean listWithheld;

  Windows(Display display) {
    this.display = display;
    frames = Build.VERSION.SDK_INT >= 34 ? new NewFrames(display) : new OldFrames(display);
  }

  /** Tells the listeners, on the system's thread, to look again. */
  public void announce() {
    listeners.forEach(Threads.SYSTEM::post);
  }

  /** Some builds give accessibility no list of windows. Returns once the server has been told. */
  public void withholdList(boolean withheld) {
    listWithheld = withheld;
    announce();
    Threads.on(Threads.SYSTEM, () -> null);
  }

  /** How many are on the screen. */
  public int count() {
    return shown.size();
  }

  List<WindowState> shownToAccessibility() {
    return listWithheld ? List.of() : shown;
  }

  void onChange(Runnable listener) {
    listeners.add(listener);
  }

  /** Topmost first. */
  List<WindowState> shown() {
    return shown;
  }

  /** Null between one window's going and the next one's coming. */
  WindowState focused() {
    return focused;
  }

  synchronized WindowState find(IBinder token) {
    return all.stream().filter(window -> window.token() == token).findFirst().orElse(null);
  }

  synchronized WindowState add(IWindow client, LayoutParams attributes) {
    boolean attached = attributes.type >= FIRST_SUB_WINDOW && attributes.type <= LAST_SUB_WINDOW;
    WindowState window =
        new WindowState(client, attributes, attached ? find(attributes.token) : null);
    all.add(window);
    window.placement = frames.place(window, isKeyboardShown());
    return window;
  }

  /** The attributes are null where they have not changed. */
  synchronized void relayout(
      WindowState window, LayoutParams attributes, int width, int height, boolean visible) {
    if (attributes != null) {
      window.attributes.copyFrom(attributes);
    }
    window.requestedWidth = width;
    window.requestedHeight = height;
    window.viewVisible = visible;
    window.placement = frames.place(window, isKeyboardShown());
    arrange();
  }

  synchronized void remove(IBinder token) {
    all.remove(find(token));
    arrange();
  }

  /** Takes the app off the screen at once, whether or not it still answers. */
  synchronized List<WindowState> dismissApp() {
    List<WindowState> windows = all.stream().filter(WindowState::isOfApp).toList();
    windows.forEach(window -> window.dismissed = true);
    arrange();
    return windows;
  }

  private void arrange() {
    boolean keyboard = isKeyboardShown();
    // A parent comes before its sub-windows, which are placed by its frame.
    for (WindowState window : all) {
      WindowState.Placement placement = frames.place(window, keyboard);
      if (!placement.equals(window.placement)) {
        window.placement = placement;
        frames.sendResized(window);
      }
    }
    shown = stack();
    moveFocus(
        shown.stream().filter(each -> !each.has(FLAG_NOT_FOCUSABLE)).findFirst().orElse(null));
    announce();
  }

  private List<WindowState> stack() {
    List<WindowState> stack = new ArrayList<>();
    for (WindowState window :
        all.stream().sorted(Comparator.comparingInt(WindowState::rank)).toList()) {
      if (window.parent == null && isVisible(window)) {
        if (window.attributes.type == TYPE_BASE_APPLICATION) {
          // An activity is opaque, so Android hides the launcher behind it.
          stack.removeIf(below -> !below.isOfApp());
        }
        stack.add(window);
        all.stream().filter(sub -> sub.parent == window && isVisible(sub)).forEach(stack::add);
      }
    }
    return List.copyOf(stack.reversed());
  }

  private static boolean isVisible(WindowState window) {
    return window.viewVisible && !window.dismissed;
  }

  private boolean isKeyboardShown() {
    return all.stream()
        .anyMatch(each -> each.attributes.type == TYPE_INPUT_METHOD && isVisible(each));
  }

  private void moveFocus(WindowState next) {
    if (next != focused) {
      tellFocus(focused, false);
      focused = next;
      tellFocus(next, true);
    }
  }

  private static void tellFocus(WindowState window, boolean hasFocus) {
    if (window == null) {
      return;
    }
    if (Build.VERSION.SDK_INT >= 34) {
      window.root.windowFocusChanged(hasFocus);
    } else {
      Calls.call(window.root, "windowFocusChanged", hasFocus, /* inTouchMode= */ true);
    }
  }
}
