package tapgate.helper;

import android.view.accessibility.AccessibilityNodeInfo.RangeInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes windows and their nodes. */
final class Tree {
  /** Far deeper than real layouts go; it ends the cycles that broken node providers make. */
  static final int DEEPEST = 200;

  /** In one window. About five times the largest screen captured from a real app. */
  static final int MOST_NODES = 10_000;

  // Few nodes have these parts, so a flag says whether each follows.
  private static final int HAS_STATE_OR_ERROR = 1 << 18;
  private static final int HAS_RANGE = 1 << 19;

  private final Map<String, Integer> table = new LinkedHashMap<>();
  private final Encoder windows = new Encoder();

  private Tree() {
    table.put("", 0);
  }

  /** Writes the table of strings, the windows, and which app is frozen. */
  static void describe(List<Window> windows, Encoder reply) {
    Tree tree = new Tree();
    Window frozen = null;
    for (Window window : windows) {
      tree.putWindow(window);
      if (window.frozen && (frozen == null || window.active)) {
        frozen = window;
      }
    }
    reply.putStrings(tree.table.keySet());
    reply.putInt(windows.size());
    reply.putAll(tree.windows);
    reply.putBoolean(frozen != null);
    reply.putString(frozen == null ? null : frozen.packageName);
  }

  private void putWindow(Window window) {
    windows.putByte(window.type);
    windows.putBoolean(window.active);
    windows.putRect(window.bounds);
    putString(window.packageName);
    putString(window.title);
    windows.putInt(window.nodes.size());
    for (Node node : window.nodes) {
      putNode(node);
    }
  }

  private void putNode(Node node) {
    boolean hasStateOrError = node.state != null || node.error != null;
    windows.putInt(node.parent);
    windows.putInt(
        node.flags
            | (hasStateOrError ? HAS_STATE_OR_ERROR : 0)
            | (node.range != null ? HAS_RANGE : 0));
    windows.putRect(node.bounds);
    windows.putInt(node.drawingOrder);
    putString(node.className);
    putString(node.id);
    putString(node.text);
    putString(node.description);
    putString(node.hint);
    if (hasStateOrError) {
      putString(node.state);
      putString(node.error);
    }
    if (node.range != null) {
      windows.putFloat(node.range.getMin());
      windows.putFloat(node.range.getMax());
      windows.putFloat(node.range.getCurrent());
      windows.putBoolean(node.range.getType() == RangeInfo.RANGE_TYPE_INT);
    }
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
