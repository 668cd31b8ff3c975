package tapgate.apps;

import android.graphics.Point;
import android.graphics.Rect;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.View;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Finds what a finger could reach, by asking Android: it touches, sees who got it, and cancels. */
final class Probe {
  /** The side of the smallest square that a finger is expected to hit. */
  static final int SQUARE_DP = 8;

  /** A square is touched at its corners, and at this many steps along each side. */
  private static final int STEPS = 4;

  private final View window;
  private final float step;
  private final Map<Point, View> receivers = new HashMap<>();
  private View receiver;

  /** Probes the given window, in which only the given views take clicks. */
  Probe(View window, Set<View> clickable) {
    this.window = window;
    step = window.getResources().getDisplayMetrics().density * SQUARE_DP / STEPS;
    for (View view : clickable) {
      view.setOnTouchListener((touched, event) -> {
        receiver = touched;
        return false;
      });
    }
  }

  /** A target that is named by a caption has to be reachable at that caption. */
  boolean reaches(Target target) {
    if (!target.view().isEnabled() || !isVisible(target.labelled())) {
      return false;
    }
    Rect place = App.bounds(target.labelled());
    Rect origin = App.bounds(window);
    place.offset(-origin.left, -origin.top);
    Rect grid =
        new Rect(
            (int) Math.ceil(place.left / step),
            (int) Math.ceil(place.top / step),
            (int) Math.ceil(place.right / step),
            (int) Math.ceil(place.bottom / step));
    // Every square holds a point of this coarser grid, so the search can start from those.
    for (int y = grid.top; y < grid.bottom; y += STEPS) {
      for (int x = grid.left; x < grid.right; x += STEPS) {
        if (receiverAt(x, y) == target.view() && hasSquareAround(x, y, grid, target.view())) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isVisible(View view) {
    for (Object outer = view; outer instanceof View each; outer = each.getParent()) {
      if (each.getAlpha() == 0) {
        return false;
      }
    }
    return view.isShown() && view.getGlobalVisibleRect(new Rect());
  }

  private boolean hasSquareAround(int x, int y, Rect grid, View view) {
    for (int top = y; top > y - STEPS; top--) {
      for (int left = x; left > x - STEPS; left--) {
        if (grid.contains(left, top)
            && grid.contains(left + STEPS, top + STEPS)
            && getsSquare(left, top, view)) {
          return true;
        }
      }
    }
    return false;
  }

  private boolean getsSquare(int left, int top, View view) {
    for (int y = top + STEPS; y >= top; y--) {
      for (int x = left + STEPS; x >= left; x--) {
        if (receiverAt(x, y) != view) {
          return false;
        }
      }
    }
    return true;
  }

  private View receiverAt(int x, int y) {
    Point point = new Point(x, y);
    if (!receivers.containsKey(point)) {
      receiver = null;
      dispatch(MotionEvent.ACTION_DOWN, point);
      receivers.put(point, receiver);
      dispatch(MotionEvent.ACTION_CANCEL, point);
    }
    return receivers.get(point);
  }

  private void dispatch(int action, Point point) {
    long now = SystemClock.uptimeMillis();
    MotionEvent event = MotionEvent.obtain(now, now, action, point.x * step, point.y * step, 0);
    event.setSource(InputDevice.SOURCE_TOUCHSCREEN);
    window.dispatchTouchEvent(event);
    event.recycle();
  }
}
