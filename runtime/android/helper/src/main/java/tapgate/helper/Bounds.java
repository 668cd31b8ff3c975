package tapgate.helper;

import android.graphics.Rect;

/** Arithmetic on bounds, whose edges Android crosses for a view that has scrolled off. */
final class Bounds {
  private Bounds() {}

  /** Each edge moved into {@code frame}; empty if the two have nothing in common. */
  static Rect clipped(Rect bounds, Rect frame) {
    return new Rect(
        clamp(bounds.left, frame.left, frame.right),
        clamp(bounds.top, frame.top, frame.bottom),
        clamp(bounds.right, frame.left, frame.right),
        clamp(bounds.bottom, frame.top, frame.bottom));
  }

  private static int clamp(int value, int least, int most) {
    return Math.max(least, Math.min(value, most));
  }
}
