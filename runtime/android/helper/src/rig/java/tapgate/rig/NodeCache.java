package tapgate.rig;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.List;

/** Android's node cache at its worst: no event refreshes it, so a reader must drop it. */
public final class NodeCache {
  private volatile Entry entry = new Entry();

  public void clear() {
    entry = new Entry();
  }

  public Entry entry() {
    return entry;
  }

  /** The screen as first read after the cache was dropped. */
  public static final class Entry {
    private volatile boolean filled;
    private Dump dump;

    /** Null if there is no root. */
    public synchronized Dump dump() {
      if (!filled) {
        dump = Phone.dump();
        filled = true;
      }
      return dump;
    }

    public boolean isFilled() {
      return filled;
    }

    /** Those of the rig's {@code uiautomator dump --windows}, topmost first. */
    public List<AccessibilityWindowInfo> windows() {
      List<AccessibilityWindowInfo> windows = new ArrayList<>();
      if (dump() == null || dump.app == null) {
        return windows;
      }
      for (Element root : dump.roots) {
        if (root != dump.app) {
          add(windows, AccessibilityWindowInfo.TYPE_SYSTEM, root);
        }
      }
      Phone.Panel panel = dump.panel == null ? Phone.panel() : dump.panel;
      if (windows.isEmpty()) {
        Rect top = new Rect(0, 0, panel.width(), panel.height() / 40);
        add(
            windows,
            AccessibilityWindowInfo.TYPE_SYSTEM,
            Element.blank("com.android.systemui", top));
      }
      if (dump.field != null && Phone.showsKeyboard()) {
        Rect bottom = new Rect(0, panel.height() * 2 / 3, panel.width(), panel.height());
        Element keyboard = Element.blank("com.google.android.inputmethod.latin", bottom);
        add(windows, AccessibilityWindowInfo.TYPE_INPUT_METHOD, keyboard);
      }
      add(windows, AccessibilityWindowInfo.TYPE_APPLICATION, dump.app);
      return windows;
    }

    private static void add(List<AccessibilityWindowInfo> windows, int type, Element root) {
      windows.add(new AccessibilityWindowInfo(type, -windows.size(), root));
    }
  }
}
