package tapgate.helper;

import android.graphics.Bitmap;
import android.os.Bundle;
import android.os.Parcelable;
import android.view.accessibility.AccessibilityNodeInfo;

/** Calls that came with API 26. The API check holds callers to testing the level first. */
final class Api26 {
  private static final String LOCATIONS =
      AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_KEY;

  private Api26() {}

  static CharSequence hint(AccessibilityNodeInfo node) {
    return node.getHintText();
  }

  static boolean showsHint(AccessibilityNodeInfo node) {
    return node.isShowingHintText();
  }

  static boolean locatesCharacters(AccessibilityNodeInfo node) {
    return node.getAvailableExtraData().contains(LOCATIONS);
  }

  /** Null if the node has gone or gives none. */
  @SuppressWarnings("deprecation") // Its replacement came in API 33.
  static Parcelable[] characterLocations(AccessibilityNodeInfo node, int start, int length) {
    Bundle range = new Bundle();
    range.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_START_INDEX, start);
    range.putInt(AccessibilityNodeInfo.EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_LENGTH, length);
    // An earlier answer must not pass for this one.
    node.getExtras().remove(LOCATIONS);
    return node.refreshWithExtraData(LOCATIONS, range)
        ? node.getExtras().getParcelableArray(LOCATIONS)
        : null;
  }

  static boolean isHardware(Bitmap bitmap) {
    return bitmap.getConfig() == Bitmap.Config.HARDWARE;
  }
}
