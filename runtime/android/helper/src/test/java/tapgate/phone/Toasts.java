package tapgate.phone;

import android.app.INotificationManager;
import android.app.ITransientNotification;
import android.content.Context;
import android.graphics.Color;
import android.os.Binder;
import android.os.Build;
import android.widget.TextView;
import android.widget.Toast;

/** The notification service, as far as it shows toasts. A new one replaces the last. */
final class Toasts {
  private static final long SHORT_MILLIS = 2000;
  private static final long LONG_MILLIS = 3500;

  private final Context systemUi;

  /** Used on the system's thread. */
  private ITransientNotification shown;

  private final Runnable hide = this::hide;

  private Toasts(Context base) {
    systemUi = SystemWindow.context(base, SystemBars.PACKAGE);
  }

  static void start(Context context) {
    Calls.addService(
        Context.NOTIFICATION_SERVICE, INotificationManager.class, new Toasts(context)::answer);
  }

  private Object answer(String method, Calls.Arguments arguments) {
    Integer duration = arguments.first(Integer.class);
    switch (method) {
      case "enqueueToast" ->
          Threads.SYSTEM.post(() -> show(arguments.first(ITransientNotification.class), duration));
      case "enqueueTextToast" ->
          Threads.SYSTEM_UI.post(
              () -> showText(arguments.all(CharSequence.class).get(1), duration));
      case "cancelToast" -> Threads.SYSTEM.post(hide);
      default -> {
        return null;
      }
    }
    return Build.VERSION.SDK_INT >= 37 ? true : null;
  }

  /** From API 30 the system draws an app's plain toast. */
  @SuppressWarnings("deprecation") // Only a toast with a view of its own is drawn by its maker.
  private void showText(CharSequence text, int duration) {
    TextView view = new TextView(systemUi);
    view.setText(text);
    view.setBackgroundColor(Color.DKGRAY);
    Toast toast = new Toast(systemUi);
    toast.setView(view);
    toast.setDuration(duration);
    toast.show();
  }

  private void show(ITransientNotification toast, int duration) {
    hide();
    shown = toast;
    if (Build.VERSION.SDK_INT >= 25) {
      Calls.call(toast, "show", new Binder());
    } else {
      Calls.call(toast, "show");
    }
    Threads.SYSTEM.postDelayed(hide, duration == Toast.LENGTH_LONG ? LONG_MILLIS : SHORT_MILLIS);
  }

  private void hide() {
    Threads.SYSTEM.removeCallbacks(hide);
    if (shown != null) {
      Calls.call(shown, "hide");
      shown = null;
    }
  }
}
