package tapgate.helper;

import android.graphics.Rect;
import android.hardware.display.DisplayManagerGlobal;
import android.os.IPowerManager;
import android.view.Display;
import android.view.DisplayInfo;
import android.view.IWindowManager;

/**
 * The default display's state, asked of the system's services directly: a context without a window
 * reports stale or partial sizes, and may not exist at all.
 */
final class Screen {
  private final IPowerManager power;
  private final IWindowManager windows;

  Screen(IPowerManager power, IWindowManager windows) {
    this.power = power;
    this.windows = windows;
  }

  /** Writes a {@code display}, and returns its bounds. */
  Rect describe(Encoder reply) {
    DisplayInfo info = info();
    reply.putInt(info.logicalWidth);
    reply.putInt(info.logicalHeight);
    reply.putByte(info.rotation);
    reply.putBoolean(isAwake());
    reply.putBoolean(isLocked());
    return boundsOf(info);
  }

  Rect bounds() {
    return boundsOf(info());
  }

  /** True where unknown, so that a vendor's change does not block all input. */
  boolean isAwake() {
    return Fallback.attempt("power state", () -> power.isInteractive(), true);
  }

  private static DisplayInfo info() {
    return DisplayManagerGlobal.getInstance().getDisplayInfo(Display.DEFAULT_DISPLAY);
  }

  private static Rect boundsOf(DisplayInfo info) {
    return new Rect(0, 0, info.logicalWidth, info.logicalHeight);
  }

  private boolean isLocked() {
    return Fallback.attempt("keyguard state", () -> windows.isKeyguardLocked(), false);
  }
}
