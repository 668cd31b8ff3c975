package tapgate.helper;

import android.view.accessibility.AccessibilityNodeInfo;

/** What Chromium says of a web page's nodes, in Chrome as in an app's web view. */
final class Page {
  private Page() {}

  static boolean isRoot(CharSequence className) {
    return className != null && "android.webkit.WebView".contentEquals(className);
  }

  /** Chromium calls what has scrolled off visible, and says otherwise only in this extra. */
  static boolean isOffScreen(AccessibilityNodeInfo node) {
    return node.getExtras().getBoolean("AccessibilityNodeInfo.offscreen");
  }
}
