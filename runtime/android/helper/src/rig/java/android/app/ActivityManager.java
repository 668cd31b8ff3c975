package android.app;

public interface ActivityManager {
  /** The rig has one user. */
  static int getCurrentUser() {
    return 0;
  }
}
