package tapgate.helper;

import android.view.accessibility.AccessibilityNodeInfo;

/** Calls that came with API 30. The API check holds callers to testing the level first. */
final class Api30 {
  private Api30() {}

  static CharSequence state(AccessibilityNodeInfo node) {
    return node.getStateDescription();
  }
}
