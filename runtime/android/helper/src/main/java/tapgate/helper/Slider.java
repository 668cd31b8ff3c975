package tapgate.helper;

import android.graphics.Rect;
import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import java.util.ArrayList;
import java.util.List;

/** Sets the value of a node that has a range. */
final class Slider {
  private static final int SET = 0;
  private static final int NONE = 1;
  private static final int SEVERAL = 2;
  private static final int REFUSED = 3;

  private Slider() {}

  /** Acts on the one such node with these bounds in the topmost window that has any. */
  static int set(List<Window> windows, Rect bounds, float value, Errands errands)
      throws Errands.Frozen, InterruptedException {
    for (Window window : windows) {
      if (window.frozen && !Bounds.clipped(bounds, window.bounds).isEmpty()) {
        throw new Errands.Frozen();
      }
      List<AccessibilityNodeInfo> found = new ArrayList<>();
      for (Node node : window.nodes) {
        if (node.adjustable != null && node.bounds.equals(bounds)) {
          found.add(node.adjustable);
        }
      }
      if (found.size() > 1) {
        return SEVERAL;
      }
      if (found.size() == 1) {
        return errands.act(window.id, progress -> setProgress(found.get(0), value)) ? SET : REFUSED;
      }
    }
    return NONE;
  }

  private static boolean setProgress(AccessibilityNodeInfo node, float value) {
    // Android answers false for a value that is set already.
    if (node.isEnabled()
        && node.getRangeInfo() != null
        && node.getRangeInfo().getCurrent() == value) {
      return true;
    }
    Bundle arguments = new Bundle();
    arguments.putFloat(AccessibilityNodeInfo.ACTION_ARGUMENT_PROGRESS_VALUE, value);
    return node.performAction(AccessibilityAction.ACTION_SET_PROGRESS.getId(), arguments);
  }
}
