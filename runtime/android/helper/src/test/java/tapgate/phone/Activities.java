package tapgate.phone;

import android.app.Activity;
import android.os.Looper;
import android.view.View;
import android.view.WindowManagerGlobal;
import java.util.List;
import java.util.Map;
import org.robolectric.Robolectric;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.shadow.api.Shadow;
import tapgate.apps.Apps;

/** Opens and closes apps. One runs at a time, and leaving it ends it. */
public final class Activities {
  private final Windows windows;
  private final Keyboard keyboard;

  /** Null at the launcher. Used on the main thread. */
  private ActivityController<? extends Activity> running;

  Activities(Windows windows, Keyboard keyboard) {
    this.windows = windows;
    this.keyboard = keyboard;
  }

  /** Returns a fresh instance once it is laid out and has the focus. Not for the main thread. */
  public <A extends Activity> A open(Class<A> type) {
    A activity = Threads.onMain(() -> launch(type));
    Threads.await(
        type.getSimpleName() + " to show",
        () -> Threads.onMain(() -> current() != activity || isShown(activity)));
    // Lets the accessibility server hear of the window.
    Threads.on(Threads.SYSTEM, () -> null);
    return activity;
  }

  public void goHome() {
    keyboard.hide();
    windows.dismissApp();
    Threads.MAIN.post(this::close);
  }

  public void finish(Activity activity) {
    Threads.MAIN.post(() -> {
      if (current() == activity) {
        close();
      }
    });
  }

  void start() {
    Threads.MAIN.post(this::loopThroughCrashes);
  }

  /** Null at the launcher. Call on the main thread. */
  Activity current() {
    return running == null ? null : running.get();
  }

  /** Call on the main thread. */
  <A extends Activity> A launch(Class<A> type) {
    close();
    keyboard.forgetTouches();
    ActivityController<A> controller = Robolectric.buildActivity(type);
    controller.get().setTitle(label(type));
    running = controller.setup();
    return controller.get();
  }

  static String label(Class<?> type) {
    return Apps.ALL.entrySet().stream()
        .filter(app -> app.getValue() == type)
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(type.getSimpleName());
  }

  private boolean isShown(Activity activity) {
    WindowState focused = windows.focused();
    return activity.getWindow().getDecorView().isLaidOut()
        && focused != null
        && focused.isOfApp()
        && focused.root.getView().hasWindowFocus();
  }

  private void close() {
    keyboard.hide();
    List<WindowState> left = windows.dismissApp();
    ActivityController<?> closing = running;
    running = null;
    if (closing != null) {
      closing.pause().stop().destroy();
    }
    for (WindowState window : left) {
      View view = window.root.getView();
      if (view != null) {
        WindowManagerGlobal.getInstance().removeView(view, true);
      }
    }
  }

  /** An uncaught exception ends the app and is printed, where Robolectric would stop in silence. */
  private void loopThroughCrashes() {
    while (true) {
      try {
        Shadow.directlyOn(Looper.class, "loop");
      } catch (RuntimeException | Error crash) {
        System.err.println("The app has crashed:");
        crash.printStackTrace();
        goHome();
      }
    }
  }
}
