package tapgate.helper;

import android.app.UiAutomation;

/** Calls that came with API 34. The API check holds callers to testing the level first. */
final class Api34 {
  private Api34() {}

  static boolean clearCache(UiAutomation automation) {
    return automation.clearCache();
  }
}
