package tapgate.helper;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.Collections;
import java.util.List;

/** One window of a tree, as the host gets it. */
final class Window {
  final int id;
  final int type;
  final boolean active;
  final CharSequence title;
  Rect bounds;
  CharSequence packageName;

  /** None if it gave no root, or is frozen. */
  List<Node> nodes = Collections.emptyList();

  /** Its app did not answer in time. */
  boolean frozen;

  private Window(int id, int type, boolean active, CharSequence title, Rect bounds) {
    this.id = id;
    this.type = type;
    this.active = active;
    this.title = title;
    this.bounds = bounds;
  }

  static Window listed(AccessibilityWindowInfo listing, Rect display) {
    Rect bounds = new Rect();
    listing.getBoundsInScreen(bounds);
    return new Window(
        listing.getId(),
        listing.getType(),
        listing.isActive(),
        listing.getTitle(),
        Bounds.clipped(bounds, display));
  }

  /** The active window, where Android's list lacks it. */
  static Window unlisted(int id, Rect bounds) {
    return new Window(id, AccessibilityWindowInfo.TYPE_APPLICATION, true, null, bounds);
  }

  boolean isApplication() {
    return type == AccessibilityWindowInfo.TYPE_APPLICATION;
  }

  boolean isRootless() {
    return nodes.isEmpty() && !frozen;
  }
}
