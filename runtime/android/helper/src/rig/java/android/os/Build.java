package android.os;

import tapgate.rig.Phone;

public final class Build {
  private Build() {}

  public interface VERSION {
    int SDK_INT = Phone.apiLevel();
  }

  /** Lets a stand-in's method be missing, as it is from an older Android. */
  public static void requireLevel(int level) {
    if (VERSION.SDK_INT < level) {
      throw new NoSuchMethodError("needs API " + level);
    }
  }
}
