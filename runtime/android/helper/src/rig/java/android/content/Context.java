package android.content;

import android.content.pm.PackageManager;
import android.os.UserHandle;

public interface Context {
  String CLIPBOARD_SERVICE = "clipboard";

  Object getSystemService(String name);

  default Context createPackageContextAsUser(String name, int flags, UserHandle user)
      throws PackageManager.NameNotFoundException {
    throw new PackageManager.NameNotFoundException();
  }

  PackageManager getPackageManager();
}
