package tapgate.helper;

import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;
import java.util.Arrays;

/** What a node says of itself, the same on every API level. */
final class Nodes {
  static final int CHECKABLE = 1;
  static final int CHECKED = 1 << 1;
  static final int CLICKABLE = 1 << 2;
  static final int LONG_CLICKABLE = 1 << 3;
  static final int ENABLED = 1 << 4;
  static final int FOCUSABLE = 1 << 5;
  static final int FOCUSED = 1 << 6;
  static final int SCROLLABLE = 1 << 7;
  static final int SELECTED = 1 << 8;
  static final int EDITABLE = 1 << 9;
  static final int PASSWORD = 1 << 10;
  static final int SHOWS_HINT = 1 << 11;
  static final int SCROLLS_FORWARD = 1 << 12;
  static final int SCROLLS_BACKWARD = 1 << 13;
  static final int SCROLLS_VERTICALLY = 1 << 14;
  static final int SCROLLS_SIDEWAYS = 1 << 15;
  static final int ADJUSTABLE = 1 << 16;
  static final int UNSEEN = 1 << 17;

  // The actions' ids in android.R.id, which never change. The page actions came with API 29.
  private static final int SCROLL_UP = 0x01020038;
  private static final int SCROLL_LEFT = 0x01020039;
  private static final int SCROLL_DOWN = 0x0102003a;
  private static final int SCROLL_RIGHT = 0x0102003b;
  private static final int SET_PROGRESS = 0x0102003d;
  private static final int PAGE_UP = 0x01020046;
  private static final int PAGE_DOWN = 0x01020047;
  private static final int PAGE_LEFT = 0x01020048;
  private static final int PAGE_RIGHT = 0x01020049;

  private Nodes() {}

  static int flags(AccessibilityNodeInfo node) {
    return (node.isCheckable() ? CHECKABLE : 0)
        | (node.isChecked() ? CHECKED : 0)
        | (node.isClickable() ? CLICKABLE : 0)
        | (node.isLongClickable() ? LONG_CLICKABLE : 0)
        | (node.isEnabled() ? ENABLED : 0)
        | (node.isFocusable() ? FOCUSABLE : 0)
        | (node.isFocused() ? FOCUSED : 0)
        | (node.isScrollable() ? SCROLLABLE : 0)
        | (node.isSelected() ? SELECTED : 0)
        | (node.isEditable() ? EDITABLE : 0)
        | (node.isPassword() ? PASSWORD : 0)
        | (showsHint(node) ? SHOWS_HINT : 0);
  }

  static int actionFlags(AccessibilityNodeInfo node) {
    int flags = 0;
    for (AccessibilityAction action : node.getActionList()) {
      flags |= flagsOfAction(action.getId());
    }
    return flags;
  }

  private static int flagsOfAction(int id) {
    switch (id) {
      case AccessibilityNodeInfo.ACTION_SCROLL_FORWARD:
        return SCROLLS_FORWARD;
      case AccessibilityNodeInfo.ACTION_SCROLL_BACKWARD:
        return SCROLLS_BACKWARD;
      case SCROLL_DOWN:
      case PAGE_DOWN:
        return SCROLLS_FORWARD | SCROLLS_VERTICALLY;
      case SCROLL_UP:
      case PAGE_UP:
        return SCROLLS_BACKWARD | SCROLLS_VERTICALLY;
      case SCROLL_RIGHT:
      case PAGE_RIGHT:
        return SCROLLS_FORWARD | SCROLLS_SIDEWAYS;
      case SCROLL_LEFT:
      case PAGE_LEFT:
        return SCROLLS_BACKWARD | SCROLLS_SIDEWAYS;
      case SET_PROGRESS:
        return ADJUSTABLE;
      default:
        return 0;
    }
  }

  static CharSequence state(AccessibilityNodeInfo node) {
    if (Build.VERSION.SDK_INT >= 30) {
      return Api30.state(node);
    }
    return null;
  }

  /**
   * Android's own masking is not enough: it shows the character last typed, and on API 24 and 25
   * the whole password if the owner has passwords spoken.
   */
  static CharSequence text(AccessibilityNodeInfo node) {
    CharSequence text = node.getText();
    if (text == null || !node.isPassword()) {
      return text;
    }
    if (showsHint(node)) {
      return hint(node);
    }
    char[] bullets = new char[text.length()];
    Arrays.fill(bullets, '•');
    return new String(bullets);
  }

  static CharSequence hint(AccessibilityNodeInfo node) {
    if (Build.VERSION.SDK_INT >= 26) {
      return Api26.hint(node);
    }
    return showsHint(node) ? node.getText() : null;
  }

  private static boolean showsHint(AccessibilityNodeInfo node) {
    if (Build.VERSION.SDK_INT >= 26) {
      return Api26.showsHint(node);
    }
    // An empty field gives its hint as its text, but offers no way to move through it.
    return node.isEditable()
        && node.getText() != null
        && node.getText().length() > 0
        && node.getMovementGranularities() == 0
        && node.getTextSelectionEnd() < 0
        // A home-made field may offer none either; a password needs the mark of a real one.
        && (!node.isPassword() || node.getInputType() != 0);
  }
}
