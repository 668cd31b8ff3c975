package android.content.res;

public final class CompatibilityInfo {
  public static final CompatibilityInfo DEFAULT_COMPATIBILITY_INFO = new CompatibilityInfo();
}
