package tapgate.helper;

import android.graphics.Bitmap;
import android.view.accessibility.AccessibilityNodeInfo;

/** Calls that came with API 26. The API check holds callers to testing the level first. */
final class Api26 {
  private Api26() {}

  static CharSequence hint(AccessibilityNodeInfo node) {
    return node.getHintText();
  }

  static boolean showsHint(AccessibilityNodeInfo node) {
    return node.isShowingHintText();
  }

  static boolean isHardware(Bitmap bitmap) {
    return bitmap.getConfig() == Bitmap.Config.HARDWARE;
  }
}
