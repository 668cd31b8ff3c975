package tapgate.helper;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.graphics.Bitmap;
import android.os.Build;
import android.os.Looper;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The connection to UiAutomation. Every read starts from an empty node cache. */
final class Automation {
  private final UiAutomation automation;
  private final AccessibilityServiceInfo service;

  Automation(UiAutomation automation) {
    this.automation = automation;
    service = automation.getServiceInfo();
    service.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS;
    automation.setServiceInfo(service);
  }

  @SuppressWarnings("deprecation") // Its replacement came in API 34 and needs a display's context.
  static Automation connect(Looper looper, Changes changes) {
    UiAutomation automation = new UiAutomation(looper, new UiAutomationConnection());
    automation.connect(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
    automation.setOnAccessibilityEventListener(changes);
    return new Automation(automation);
  }

  /** The default display's windows, topmost first; none if the active one has no root. */
  List<Window> windows() {
    dropCache();
    List<AccessibilityWindowInfo> listed = new ArrayList<>(automation.getWindows());
    listed.sort((first, second) -> Integer.compare(second.getLayer(), first.getLayer()));
    List<Window> windows = new ArrayList<>();
    for (AccessibilityWindowInfo window : listed) {
      AccessibilityNodeInfo root = window.getRoot();
      if (root != null) {
        windows.add(Window.listed(window, root));
      } else if (window.isActive()) {
        // The system bars alone would pass for an empty screen.
        return activeWindowAlone();
      }
    }
    // Android lists none just after connecting, and some builds never do.
    return windows.isEmpty() ? activeWindowAlone() : windows;
  }

  CharSequence foregroundPackage() {
    dropCache();
    AccessibilityNodeInfo root = automation.getRootInActiveWindow();
    return root == null ? null : root.getPackageName();
  }

  /** The node with input focus, else the active window's root, else null. */
  AccessibilityNodeInfo inputFocus() {
    dropCache();
    AccessibilityNodeInfo focus = automation.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
    return focus == null ? automation.getRootInActiveWindow() : focus;
  }

  /** Null where Android refuses, as it does for a secure window before API 34. */
  Bitmap screenshot() {
    return automation.takeScreenshot();
  }

  private List<Window> activeWindowAlone() {
    AccessibilityNodeInfo root = automation.getRootInActiveWindow();
    return root == null
        ? Collections.emptyList()
        : Collections.singletonList(Window.unlisted(root));
  }

  /** Events are meant to keep the cache true, but they come late and some views send none. */
  private void dropCache() {
    if (Build.VERSION.SDK_INT >= 34 && Api34.clearCache(automation)) {
      return;
    }
    // Clears the cache on the way; before API 34 no other public call does.
    automation.setServiceInfo(service);
  }
}
