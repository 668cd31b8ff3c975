package tapgate.helper;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import java.util.List;

/** One walk over a window's nodes: those that can be seen, and those that still take touches. */
final class Walk {
  private static final int TAKES_TOUCHES =
      Nodes.CLICKABLE | Nodes.LONG_CLICKABLE | Nodes.SCROLLABLE | Nodes.EDITABLE | Nodes.ADJUSTABLE;

  /** The class of a page's root, in Chrome as in an app. */
  private static final String PAGE = "android.webkit.WebView";

  /** Chromium calls what has scrolled off visible, and says otherwise only in this extra. */
  private static final String OFF_SCREEN = "AccessibilityNodeInfo.offscreen";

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
    boolean holdsPage = inPage || PAGE.equals(String.valueOf(node.className));
    for (int index = 0; hasChild(info, index, depth); index++) {
      AccessibilityNodeInfo child = fetchChild(info, index);
      if (child == null || (holdsPage && child.getExtras().getBoolean(OFF_SCREEN))) {
        continue;
      }
      if (child.isVisibleToUser()) {
        addSeen(child, place, depth + 1, holdsPage);
      } else if (!holdsPage) {
        addUnseen(child, place, depth + 1);
      }
    }
    // A page's links are nodes already.
    if (!holdsPage) {
      links.addTo(place, info);
    }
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
    boolean isPage = PAGE.equals(String.valueOf(node.className));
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
