package tapgate.helper;

import android.os.Build;
import android.view.accessibility.AccessibilityNodeInfo;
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
