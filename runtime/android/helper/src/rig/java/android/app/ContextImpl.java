package android.app;

import android.content.ClipboardManager;
import android.content.Context;
import android.content.pm.PackageManager;

final class ContextImpl implements Context {
  private ClipboardManager clipboard;

  static ContextImpl createAppContext(ActivityThread thread, LoadedApk apk) {
    return new ContextImpl();
  }

  @Override
  public synchronized Object getSystemService(String name) {
    if (!CLIPBOARD_SERVICE.equals(name)) {
      return null;
    }
    if (clipboard == null) {
      clipboard = new ClipboardManager();
    }
    return clipboard;
  }

  @Override
  public PackageManager getPackageManager() {
    return new PackageManager();
  }
}
