package tapgate.helper;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;

/** A window that has a root. */
final class Window {
  final int type;
  final boolean active;
  final CharSequence title;
  final AccessibilityNodeInfo root;
  final Rect bounds = new Rect();

  private Window(int type, boolean active, CharSequence title, AccessibilityNodeInfo root) {
    this.type = type;
    this.active = active;
    this.title = title;
    this.root = root;
  }

  static Window listed(AccessibilityWindowInfo listing, AccessibilityNodeInfo root) {
    Window window = new Window(listing.getType(), listing.isActive(), listing.getTitle(), root);
    listing.getBoundsInScreen(window.bounds);
    return window;
  }

  /** The active window, of which Android gave only the root. */
  static Window unlisted(AccessibilityNodeInfo root) {
    Window window = new Window(AccessibilityWindowInfo.TYPE_APPLICATION, true, null, root);
    root.getBoundsInScreen(window.bounds);
    return window;
  }
}
