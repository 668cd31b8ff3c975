package tapgate.helper;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One walk over the windows' visible nodes. */
final class Tree {
  /** Far deeper than real layouts go; it ends the cycles that broken node providers make. */
  static final int DEEPEST = 200;

  /** About five times the largest screen captured from a real app. */
  static final int MOST_NODES = 10_000;

  private final Map<String, Integer> table = new LinkedHashMap<>();
  private final Encoder windows = new Encoder();
  private final Rect bounds = new Rect();
  private final Rect display;
  private int nodesLeft = MOST_NODES;
  private int nodesInWindow;

  private Tree(Rect display) {
    this.display = display;
    table.put("", 0);
  }

  /** Writes the table of strings, then the windows. */
  static void describe(List<Window> windows, Rect display, Encoder reply) {
    Tree tree = new Tree(display);
    for (Window window : windows) {
      tree.putWindow(window);
    }
    reply.putStrings(tree.table.keySet());
    reply.putInt(windows.size());
    reply.putAll(tree.windows);
  }

  private void putWindow(Window window) {
    windows.putByte(window.type);
    windows.putBoolean(window.active);
    putClipped(window.bounds);
    putString(window.root.getPackageName());
    putString(window.title);
    int countPlace = windows.reserveInt();
    nodesInWindow = 0;
    putSubtree(window.root, -1, 1);
    windows.setInt(countPlace, nodesInWindow);
  }

  private void putSubtree(AccessibilityNodeInfo node, int parent, int depth) {
    int place = nodesInWindow++;
    putNode(node, parent);
    int children = depth < DEEPEST ? node.getChildCount() : 0;
    for (int index = 0; index < children && nodesLeft > 0; index++) {
      // Hidden nodes count too: fetching them is what takes the time.
      nodesLeft--;
      // Null if the view went away during the walk.
      AccessibilityNodeInfo child = node.getChild(index);
      if (child != null && child.isVisibleToUser()) {
        putSubtree(child, place, depth + 1);
      }
    }
  }

  private void putNode(AccessibilityNodeInfo node, int parent) {
    windows.putInt(parent);
    windows.putShort(Nodes.flags(node));
    node.getBoundsInScreen(bounds);
    putClipped(bounds);
    putString(node.getClassName());
    putString(node.getViewIdResourceName());
    putString(Nodes.text(node));
    putString(node.getContentDescription());
    putString(Nodes.hint(node));
  }

  private void putClipped(Rect rect) {
    windows.putInt(clamp(rect.left, display.right));
    windows.putInt(clamp(rect.top, display.bottom));
    windows.putInt(clamp(rect.right, display.right));
    windows.putInt(clamp(rect.bottom, display.bottom));
  }

  private static int clamp(int value, int most) {
    return Math.max(0, Math.min(value, most));
  }

  private void putString(CharSequence text) {
    windows.putInt(text == null ? 0 : placeInTable(text.toString()));
  }

  private int placeInTable(String text) {
    Integer place = table.get(text);
    if (place == null) {
      place = table.size();
      table.put(text, place);
    }
    return place;
  }
}
