package android.app;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.graphics.Bitmap;
import android.os.Build;
import android.os.Looper;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.List;
import java.util.Objects;
import tapgate.rig.Dump;
import tapgate.rig.Events;
import tapgate.rig.NodeCache;
import tapgate.rig.Phone;

public final class UiAutomation {
  public static final int FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES = 1;

  private final NodeCache cache = new NodeCache();
  private volatile int serviceFlags;

  public interface OnAccessibilityEventListener {
    void onAccessibilityEvent(AccessibilityEvent event);
  }

  public UiAutomation(Looper looper, UiAutomationConnection connection) {
    Objects.requireNonNull(looper, "Looper cannot be null!");
  }

  /** Stricter than Android, so that every test on the rig guards the owner's screen reader. */
  public void connect(int flags) {
    if ((flags & FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES) == 0) {
      throw new IllegalArgumentException("this would suppress accessibility services");
    }
  }

  public void setOnAccessibilityEventListener(OnAccessibilityEventListener listener) {
    Events.deliverTo(() -> listener.onAccessibilityEvent(new AccessibilityEvent()));
  }

  public AccessibilityServiceInfo getServiceInfo() {
    AccessibilityServiceInfo info = new AccessibilityServiceInfo();
    info.flags = serviceFlags;
    return info;
  }

  public void setServiceInfo(AccessibilityServiceInfo info) {
    cache.clear();
    serviceFlags = info.flags;
  }

  public boolean clearCache() {
    Build.requireLevel(34);
    cache.clear();
    return true;
  }

  public List<AccessibilityWindowInfo> getWindows() {
    return (serviceFlags & AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS) == 0
        ? List.of()
        : cache.entry().windows();
  }

  public AccessibilityNodeInfo getRootInActiveWindow() {
    NodeCache.Entry entry = cache.entry();
    if (!entry.isFilled()) {
      return new AccessibilityNodeInfo(entry);
    }
    Dump dump = entry.dump();
    return dump == null || dump.app == null ? null : new AccessibilityNodeInfo(dump.app);
  }

  public AccessibilityNodeInfo findFocus(int focus) {
    Dump dump = cache.entry().dump();
    return dump == null || dump.field == null ? null : new AccessibilityNodeInfo(dump.field);
  }

  public Bitmap takeScreenshot() {
    Phone.Panel panel = Phone.panel();
    return Bitmap.ofScreen(panel.width(), panel.height());
  }
}
