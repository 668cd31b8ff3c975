package android.app;

import android.content.res.CompatibilityInfo;
import android.os.Looper;
import java.util.Objects;

public final class ActivityThread {
  public static ActivityThread systemMain() {
    Objects.requireNonNull(Looper.getMainLooper(), "Can't create handler without a looper");
    return new ActivityThread();
  }

  public LoadedApk getPackageInfo(String name, CompatibilityInfo compatibility, int flags) {
    return new LoadedApk();
  }
}
