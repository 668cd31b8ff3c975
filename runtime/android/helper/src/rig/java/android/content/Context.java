package android.content;

import android.content.pm.PackageManager;

public interface Context {
  String CLIPBOARD_SERVICE = "clipboard";

  Object getSystemService(String name);

  PackageManager getPackageManager();
}
