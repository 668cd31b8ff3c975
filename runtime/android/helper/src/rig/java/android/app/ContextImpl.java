package android.app;

import android.content.ClipboardManager;
import android.content.Context;
import android.content.pm.PackageManager;

final class ContextImpl implements Context {
  private final ClipboardManager clipboard = new ClipboardManager();

  static ContextImpl createAppContext(ActivityThread thread, LoadedApk apk) {
    return new ContextImpl();
  }

  @Override
  public Object getSystemService(String name) {
    return CLIPBOARD_SERVICE.equals(name) ? clipboard : null;
  }

  @Override
  public PackageManager getPackageManager() {
    return new PackageManager();
  }
}
