package tapgate.helper;

import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayDeque;
import java.util.Deque;

/** Reads and writes the editable node that has input focus, without keyboard or clipboard. */
final class Field {
  private Field() {}

  static void describe(AccessibilityNodeInfo field, Encoder reply) {
    reply.putBoolean(field != null);
    if (field != null) {
      reply.putShort(Nodes.flags(field));
      reply.putString(Nodes.text(field));
      reply.putInt(field.getTextSelectionStart());
      reply.putInt(field.getTextSelectionEnd());
    }
  }

  static boolean setText(AccessibilityNodeInfo focus, String text, int cursor) {
    AccessibilityNodeInfo field = find(focus, () -> {});
    Bundle content = new Bundle();
    content.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
    if (field == null || !field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, content)) {
      return false;
    }
    Bundle selection = new Bundle();
    selection.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_START_INT, cursor);
    selection.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_END_INT, cursor);
    // The answer means nothing: it is false when the cursor is there already.
    field.performAction(AccessibilityNodeInfo.ACTION_SET_SELECTION, selection);
    return true;
  }

  /** A view that draws its own fields, as a web view does, may name itself as the focus. */
  static AccessibilityNodeInfo find(AccessibilityNodeInfo focus, Errands.Progress progress) {
    Deque<AccessibilityNodeInfo> waiting = new ArrayDeque<>();
    int nodesLeft = Tree.MOST_NODES;
    for (AccessibilityNodeInfo node = focus; node != null; node = waiting.poll()) {
      if (node.isEditable() && node.isFocused()) {
        return node;
      }
      for (int index = 0; index < node.getChildCount() && nodesLeft > 0; index++) {
        nodesLeft--;
        AccessibilityNodeInfo child = node.getChild(index);
        progress.made();
        if (child != null) {
          waiting.add(child);
        }
      }
    }
    return null;
  }
}
