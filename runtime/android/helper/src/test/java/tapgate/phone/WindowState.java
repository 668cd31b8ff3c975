package tapgate.phone;

import static android.view.WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE;
import static android.view.WindowManager.LayoutParams.FLAG_NOT_TOUCHABLE;
import static android.view.WindowManager.LayoutParams.FLAG_NOT_TOUCH_MODAL;

import android.graphics.Matrix;
import android.graphics.Rect;
import android.os.IBinder;
import android.os.Looper;
import android.view.IWindow;
import android.view.ViewRootImpl;
import android.view.WindowManager.LayoutParams;
import java.lang.ref.WeakReference;
import org.robolectric.util.ReflectionHelpers;

/** What the window manager knows of one window. Changed only under the lock of {@link Windows}. */
final class WindowState {
  final IWindow client;
  final ViewRootImpl root;
  final Looper looper = Looper.myLooper();
  final LayoutParams attributes = new LayoutParams();

  /** Null unless this is a sub-window, such as a popup. */
  final WindowState parent;

  int requestedWidth = -1;
  int requestedHeight = -1;
  boolean viewVisible;

  /** Its app was sent away, and may not know yet. */
  boolean dismissed;

  /** Replaced whole, so that it can be read without the lock. */
  volatile Placement placement;

  /** Where a window is, the space it was fitted to, and whether a keyboard was in that space. */
  record Placement(Rect frame, Rect displayFrame, boolean keyboard) {}

  WindowState(IWindow client, LayoutParams attributes, WindowState parent) {
    this.client = client;
    this.attributes.copyFrom(attributes);
    this.parent = parent;
    WeakReference<ViewRootImpl> owner = ReflectionHelpers.getField(client, "mViewAncestor");
    root = owner.get();
  }

  IBinder token() {
    return client.asBinder();
  }

  Rect frame() {
    return new Rect(placement.frame);
  }

  Matrix toScreen() {
    Matrix matrix = new Matrix();
    matrix.setTranslate(placement.frame.left, placement.frame.top);
    return matrix;
  }

  boolean has(int flag) {
    return (attributes.flags & flag) != 0;
  }

  boolean isOfApp() {
    return looper == Looper.getMainLooper() && attributes.type < LayoutParams.FIRST_SYSTEM_WINDOW;
  }

  boolean isTouchable() {
    return !has(FLAG_NOT_TOUCHABLE);
  }

  /** Takes every touch that no window above it took, inside its frame or not. */
  boolean isTouchModal() {
    return !has(FLAG_NOT_FOCUSABLE | FLAG_NOT_TOUCH_MODAL);
  }

  /** Higher is nearer the user. Windows of one rank stack in the order of their coming. */
  int rank() {
    return switch (attributes.type) {
      case LayoutParams.TYPE_NAVIGATION_BAR -> 4;
      case LayoutParams.TYPE_STATUS_BAR -> 3;
      case LayoutParams.TYPE_INPUT_METHOD -> 2;
      default -> attributes.type >= LayoutParams.FIRST_SYSTEM_WINDOW ? 1 : 0;
    };
  }
}
