package android.content;

import android.os.Build;
import android.os.Looper;

/** The rig has no clipboard, so this one lasts as long as the helper. */
public final class ClipboardManager {
  private volatile ClipData clip;

  public ClipboardManager() {
    if (Build.VERSION.SDK_INT <= 27 && Looper.myLooper() == null) {
      throw new IllegalStateException("Can't create handler without a looper");
    }
  }

  public ClipData getPrimaryClip() {
    return clip;
  }

  public void setPrimaryClip(ClipData primary) {
    clip = primary;
  }
}
