package tapgate.helper;

import android.app.UiAutomation;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Counts the accessibility events that may mean a change, and remembers toasts. */
final class Changes implements UiAutomation.OnAccessibilityEventListener {
  /** A long toast shows for 3.5 s. */
  private static final long TOAST_MILLIS = 4000;

  /** What a screen reader and its user do. Types that Android adds later count as changes. */
  private static final int NOT_CHANGES =
      AccessibilityEvent.TYPE_VIEW_HOVER_ENTER
          | AccessibilityEvent.TYPE_VIEW_HOVER_EXIT
          | AccessibilityEvent.TYPE_VIEW_ACCESSIBILITY_FOCUSED
          | AccessibilityEvent.TYPE_VIEW_ACCESSIBILITY_FOCUS_CLEARED
          | AccessibilityEvent.TYPE_TOUCH_EXPLORATION_GESTURE_START
          | AccessibilityEvent.TYPE_TOUCH_EXPLORATION_GESTURE_END
          | AccessibilityEvent.TYPE_TOUCH_INTERACTION_START
          | AccessibilityEvent.TYPE_TOUCH_INTERACTION_END
          | AccessibilityEvent.TYPE_GESTURE_DETECTION_START
          | AccessibilityEvent.TYPE_GESTURE_DETECTION_END;

  private static final int WINDOW_CHANGES =
      AccessibilityEvent.TYPE_WINDOWS_CHANGED | AccessibilityEvent.TYPE_WINDOW_STATE_CHANGED;

  private final Deque<Toast> toasts = new ArrayDeque<>();
  private long counter;
  private long windowCounter;

  @Override
  public synchronized void onAccessibilityEvent(AccessibilityEvent event) {
    if ((event.getEventType() & NOT_CHANGES) != 0) {
      return;
    }
    if (isToast(event)) {
      forgetOldToasts();
      toasts.add(new Toast(event.getText().get(0)));
    }
    if ((event.getEventType() & WINDOW_CHANGES) != 0) {
      windowCounter++;
    }
    counter++;
    notifyAll();
  }

  synchronized long counter() {
    return counter;
  }

  /** The counter, once it is not {@code seen} or the time is up. */
  synchronized long await(long seen, long timeoutMillis) throws InterruptedException {
    waitUntil(() -> counter != seen, timeoutMillis);
    return counter;
  }

  /** Goes up when a window comes, goes or moves. */
  synchronized long windowCounter() {
    return windowCounter;
  }

  /** Whether that counter is past {@code seen} before the time is up. */
  synchronized boolean windowsChange(long seen, long timeoutMillis) throws InterruptedException {
    waitUntil(() -> windowCounter != seen, timeoutMillis);
    return windowCounter != seen;
  }

  synchronized List<String> recentToasts() {
    forgetOldToasts();
    List<String> texts = new ArrayList<>();
    for (Toast toast : toasts) {
      texts.add(toast.text);
    }
    return texts;
  }

  private void waitUntil(BooleanSupplier condition, long timeoutMillis)
      throws InterruptedException {
    long left = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    long deadline = System.nanoTime() + left;
    while (!condition.getAsBoolean() && left > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = deadline - System.nanoTime();
    }
  }

  /** Notifications come as the same type of event, and their text is not the screen's. */
  private static boolean isToast(AccessibilityEvent event) {
    return event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
        && String.valueOf(event.getClassName()).startsWith("android.widget.Toast")
        && !event.getText().isEmpty();
  }

  private void forgetOldToasts() {
    long oldest = SystemClock.uptimeMillis() - TOAST_MILLIS;
    while (!toasts.isEmpty() && toasts.peek().shownAt < oldest) {
      toasts.remove();
    }
  }

  private static final class Toast {
    final long shownAt = SystemClock.uptimeMillis();
    final String text;

    Toast(CharSequence text) {
      this.text = text == null ? "" : text.toString();
    }
  }
}
