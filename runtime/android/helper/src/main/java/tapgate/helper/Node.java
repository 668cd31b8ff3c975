package tapgate.helper;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.RangeInfo;

/** One node of a tree, as the host gets it. */
final class Node {
  /** The parent's place in the window's nodes, or -1. */
  final int parent;

  final CharSequence className;
  final Rect bounds;
  final int flags;
  int drawingOrder;
  CharSequence id;
  CharSequence text;
  CharSequence description;
  CharSequence hint;
  CharSequence state;
  CharSequence error;
  RangeInfo range;

  /** Kept only for a node whose value can be set. */
  AccessibilityNodeInfo adjustable;

  Node(int parent, CharSequence className, Rect bounds, int flags) {
    this.parent = parent;
    this.className = className;
    this.bounds = bounds;
    this.flags = flags;
  }

  static Node seen(AccessibilityNodeInfo info, int parent, Rect bounds) {
    Node node = bare(info, parent, bounds, 0);
    node.id = info.getViewIdResourceName();
    node.text = Nodes.text(info);
    node.description = info.getContentDescription();
    node.hint = Nodes.hint(info);
    node.state = Nodes.state(info);
    node.error = info.getError();
    node.range = info.getRangeInfo();
    node.adjustable = (node.flags & Nodes.ADJUSTABLE) == 0 ? null : info;
    return node;
  }

  /** It can be in a finger's way, but what it says is not on the screen. */
  static Node unseen(AccessibilityNodeInfo info, int parent, Rect bounds) {
    return bare(info, parent, bounds, Nodes.UNSEEN);
  }

  private static Node bare(AccessibilityNodeInfo info, int parent, Rect bounds, int moreFlags) {
    int flags = Nodes.flags(info) | Nodes.actionFlags(info) | moreFlags;
    Node node = new Node(parent, info.getClassName(), bounds, flags);
    node.drawingOrder = Math.max(0, info.getDrawingOrder());
    return node;
  }
}
