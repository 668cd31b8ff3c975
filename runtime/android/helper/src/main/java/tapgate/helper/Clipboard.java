package tapgate.helper;

import android.content.ClipData;
import android.content.ClipboardManager;
import android.content.Context;

/** The clipboard's text. Android lets the shell's package read it without having focus. */
final class Clipboard {
  private Clipboard() {}

  /** Null if it holds no text. */
  static CharSequence read(Context context) {
    ClipData clip = manager(context).getPrimaryClip();
    return clip == null || clip.getItemCount() == 0 ? null : clip.getItemAt(0).getText();
  }

  static void write(Context context, String text) {
    manager(context).setPrimaryClip(ClipData.newPlainText("", text));
  }

  private static ClipboardManager manager(Context context) {
    Object manager = context.getSystemService(Context.CLIPBOARD_SERVICE);
    if (manager == null) {
      throw new UnsupportedOperationException("this phone has no clipboard");
    }
    return (ClipboardManager) manager;
  }
}
