package tapgate.helper;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import java.util.List;

/** One walk over a window's nodes: those that can be seen, and those that still take touches. */
final class Walk {
  private static final int TAKES_TOUCHES =
      Nodes.CLICKABLE | Nodes.LONG_CLICKABLE | Nodes.SCROLLABLE | Nodes.EDITABLE | Nodes.ADJUSTABLE;

  /** How many of a node's last children are looked into although they are off the screen. */
  private static final int LOOKED_INTO = 8;

  private final List<Node> nodes = new ArrayList<>();
  private final Rect display;
  private final Errands.Progress progress;
  private final Links links;
  private int nodesLeft = Tree.MOST_NODES;

  private Walk(Rect display, Errands.Progress progress) {
    this.display = display;
    this.progress = progress;
    links = new Links(nodes, progress);
  }

  /** Parents first, with bounds clipped to the display. */
  static List<Node> from(AccessibilityNodeInfo root, Rect display, Errands.Progress progress) {
    Walk walk = new Walk(display, progress);
    walk.addSeen(root, -1, 1, false);
    return walk.nodes;
  }

  private void addSeen(AccessibilityNodeInfo info, int parent, int depth, boolean inPage) {
    int place = nodes.size();
    Node node = Node.seen(info, parent, boundsOf(info));
    nodes.add(node);
    if (inPage || Page.isRoot(node.className)) {
      // A page's links are nodes already.
      addPageChildren(info, place, depth);
      return;
    }
    for (int index = 0; hasChild(info, index, depth); index++) {
      AccessibilityNodeInfo child = fetchChild(info, index);
      if (child != null && child.isVisibleToUser()) {
        addSeen(child, place, depth + 1, false);
      } else if (child != null) {
        addUnseen(child, place, depth + 1);
      }
    }
    links.addTo(place, info);
  }

  private void addPageChildren(AccessibilityNodeInfo info, int place, int depth) {
    for (int index = 0; hasChild(info, index, depth); index++) {
      AccessibilityNodeInfo child = fetchChild(info, index);
      if (child == null || !child.isVisibleToUser()) {
        continue;
      }
      if (!Page.isOffScreen(child)) {
        addSeen(child, place, depth + 1, true);
      } else if (index >= info.getChildCount() - LOOKED_INTO && spillsOver(child, depth + 1)) {
        addPageChildren(child, place, depth + 1);
      }
    }
  }

  /**
   * Whether an off-screen box ends with something on the screen or beyond it, as a footer with a
   * fixed banner does, and a wrapper that is one screen tall and holds the whole page.
   */
  private boolean spillsOver(AccessibilityNodeInfo box, int depth) {
    int bottom = boundsOf(box).bottom;
    AccessibilityNodeInfo last = box;
    while (hasChild(last, 0, depth++)) {
      last = fetchChild(last, last.getChildCount() - 1);
      if (last == null) {
        return false;
      }
      if (!Page.isOffScreen(last) || boundsOf(last).top > bottom) {
        return true;
      }
    }
    return false;
  }

  /** Android gives touches to a view that is transparent, or lies in its parent's padding. */
  private void addUnseen(AccessibilityNodeInfo info, int parent, int depth) {
    Rect bounds = boundsOf(info);
    if (Bounds.clipped(bounds, nodes.get(parent).bounds).isEmpty()) {
      return;
    }
    int place = nodes.size();
    Node node = Node.unseen(info, parent, bounds);
    nodes.add(node);
    boolean isPage = Page.isRoot(node.className);
    for (int index = 0; !isPage && hasChild(info, index, depth); index++) {
      AccessibilityNodeInfo child = fetchChild(info, index);
      if (child != null) {
        addUnseen(child, place, depth + 1);
      }
    }
    if (nodes.size() == place + 1 && !isPage && (node.flags & TAKES_TOUCHES) == 0) {
      nodes.remove(place);
    }
  }

  private boolean hasChild(AccessibilityNodeInfo info, int index, int depth) {
    return index < info.getChildCount() && depth < Tree.DEEPEST && nodesLeft > 0;
  }

  /** Null if the view went away during the walk. */
  private AccessibilityNodeInfo fetchChild(AccessibilityNodeInfo info, int index) {
    // Nodes that are left out count too: fetching them is what takes the time.
    nodesLeft--;
    AccessibilityNodeInfo child = info.getChild(index);
    progress.made();
    return child;
  }

  private Rect boundsOf(AccessibilityNodeInfo info) {
    Rect bounds = new Rect();
    info.getBoundsInScreen(bounds);
    return Bounds.clipped(bounds, display);
  }
}
