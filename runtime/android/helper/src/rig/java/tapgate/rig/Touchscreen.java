package tapgate.rig;

import android.view.MotionEvent;
import java.util.ArrayList;
import java.util.List;

/** Recognises taps and swipes in motion events, and rejects sequences that Android would. */
final class Touchscreen {
  /** Android's long-press time-out, from API 31. */
  private static final long LONG_PRESS_MILLIS = 400;

  private final List<MotionEvent> gesture = new ArrayList<>();
  private int fingersDown;

  synchronized boolean accept(MotionEvent event) {
    int action = event.getActionMasked();
    if (action == MotionEvent.ACTION_DOWN) {
      gesture.clear();
      fingersDown = 0;
    }
    if (action == MotionEvent.ACTION_CANCEL && fingersDown == 0) {
      // The rig refused the gesture at its end, and the helper takes the finger to be still down.
      return true;
    }
    boolean lands = action == MotionEvent.ACTION_DOWN || action == MotionEvent.ACTION_POINTER_DOWN;
    if (event.getPointerCount() != fingersDown + (lands ? 1 : 0)) {
      return false;
    }
    gesture.add(event);
    fingersDown = event.getPointerCount() - (action == MotionEvent.ACTION_POINTER_UP ? 1 : 0);
    if (action == MotionEvent.ACTION_UP || action == MotionEvent.ACTION_CANCEL) {
      fingersDown = 0;
      report(gesture.get(0), event);
    }
    return true;
  }

  private void report(MotionEvent first, MotionEvent last) {
    boolean plain = last.getActionMasked() == MotionEvent.ACTION_UP;
    boolean moved = false;
    for (MotionEvent event : gesture) {
      plain &= event.getPointerCount() == 1;
      moved |= event.getX(0) != first.getX(0) || event.getY(0) != first.getY(0);
    }
    long millis = last.getEventTime() - first.getEventTime();
    int x = (int) first.getX(0);
    int y = (int) first.getY(0);
    if (!plain) {
      gesture.forEach(Touchscreen::reportAsIs);
    } else if (moved || millis >= LONG_PRESS_MILLIS) {
      Input.sendSwipe(x, y, (int) last.getX(0), (int) last.getY(0), millis);
    } else {
      Input.send("tap", x, y);
    }
  }

  /** As {@code motionevent ACTION X Y}, with a further X and Y for each further finger. */
  private static void reportAsIs(MotionEvent event) {
    List<Object> arguments = new ArrayList<>(List.of("motionevent", name(event)));
    for (int finger = 0; finger < event.getPointerCount(); finger++) {
      arguments.add((int) event.getX(finger));
      arguments.add((int) event.getY(finger));
    }
    Input.send(arguments.toArray());
  }

  private static String name(MotionEvent event) {
    return switch (event.getActionMasked()) {
      case MotionEvent.ACTION_DOWN -> "DOWN";
      case MotionEvent.ACTION_UP -> "UP";
      case MotionEvent.ACTION_CANCEL -> "CANCEL";
      case MotionEvent.ACTION_POINTER_DOWN -> "POINTER_DOWN";
      case MotionEvent.ACTION_POINTER_UP -> "POINTER_UP";
      default -> "MOVE";
    };
  }
}
