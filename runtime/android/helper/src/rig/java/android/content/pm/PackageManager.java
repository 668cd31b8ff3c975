package android.content.pm;

import java.util.Map;

public final class PackageManager {
  /** The rig's apps have no labels. These are the ones that its launcher's capture would show. */
  private static final Map<String, String> LABELS =
      Map.of(
          "com.android.settings", "Settings",
          "com.android.chrome", "Chrome",
          "com.google.android.deskclock", "Clock",
          "com.google.android.youtube", "YouTube");

  public static final class NameNotFoundException extends Exception {
    private static final long serialVersionUID = 1;
  }

  public ApplicationInfo getApplicationInfo(String name, int flags) throws NameNotFoundException {
    if (!LABELS.containsKey(name)) {
      throw new NameNotFoundException();
    }
    return new ApplicationInfo(LABELS.get(name));
  }

  public CharSequence getApplicationLabel(ApplicationInfo info) {
    return info.label();
  }
}
