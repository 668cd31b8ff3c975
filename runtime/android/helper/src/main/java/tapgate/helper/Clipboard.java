package tapgate.helper;

import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.Context;
import android.os.Build;
import android.os.Looper;

/**
 * The text on the current user's clipboard. Android lets the shell's package read it without having
 * focus.
 */
final class Clipboard {
  private Clipboard() {}

  /** Null if it holds no text. */
  static CharSequence read(ShellContext context) throws Exception {
    ClipData clip = manager(context).getPrimaryClip();
    return clip == null || clip.getItemCount() == 0 ? null : clip.getItemAt(0).getText();
  }

  static void write(ShellContext context, String text) throws Exception {
    manager(context).setPrimaryClip(ClipData.newPlainText("", text));
  }

  private static ClipboardManager manager(ShellContext context) throws Exception {
    if (Build.VERSION.SDK_INT < 29 && !ShellContext.isOwnUserCurrent()) {
      throw new UnsupportedOperationException(
          "before Android 10, only the first user's clipboard can be reached");
    }
    // Up to API 27 it makes a handler for this thread, which only a listener would use.
    if (Looper.myLooper() == null) {
      Looper.prepare();
    }
    Object manager = context.forCurrentUser().getSystemService(Context.CLIPBOARD_SERVICE);
    if (manager == null) {
      throw new UnsupportedOperationException("this phone has no clipboard");
    }
    return (ClipboardManager) manager;
  }
}
