package tapgate.helper;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.graphics.Bitmap;
import android.graphics.Rect;
import android.os.Build;
import android.os.Looper;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;

/** The connection to UiAutomation. Every read starts and ends with an empty node cache. */
final class Automation {
  final Errands errands = new Errands(Executors.newCachedThreadPool());
  private final UiAutomation automation;
  private final AccessibilityServiceInfo service;

  private Automation(UiAutomation automation) {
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

  /** The default display's windows, topmost first. No app is asked. */
  List<AccessibilityWindowInfo> windows() {
    dropCache();
    List<AccessibilityWindowInfo> listed = new ArrayList<>(automation.getWindows());
    listed.sort((first, second) -> Integer.compare(second.getLayer(), first.getLayer()));
    return listed;
  }

  /** Null if there is none. It asks the app, so it belongs in an errand. */
  AccessibilityNodeInfo activeRoot() {
    return automation.getRootInActiveWindow();
  }

  /** Null if the active window gives no root, or none in time. */
  CharSequence foregroundPackage() throws InterruptedException {
    dropCache();
    try {
      AccessibilityNodeInfo root = errands.start(activeWindow(), progress -> activeRoot()).result();
      endRead();
      return root == null ? null : root.getPackageName();
    } catch (Errands.Frozen silent) {
      return null;
    }
  }

  /** The editable node with input focus, or null. */
  AccessibilityNodeInfo focusedField() throws Errands.Frozen, InterruptedException {
    dropCache();
    AccessibilityNodeInfo field = errands.start(activeWindow(), this::findField).result();
    endRead();
    return field;
  }

  /**
   * On an event about a cached node, the cache asks the app for it again. If that app has just
   * frozen, every later event waits 5 s, and on older levels every read too. So nothing stays
   * cached.
   */
  void endRead() {
    // Then the cache may be waiting already.
    if (!errands.anyStuck()) {
      dropCache();
    }
  }

  /** Null where Android refuses, as it does for a secure window before API 34, or errs. */
  Bitmap screenshot(Rect display) {
    Bitmap taken = automation.takeScreenshot();
    // At another resolution than their default, Samsung's phones give only a part of the screen.
    if (taken != null
        && (taken.getWidth() != display.width() || taken.getHeight() != display.height())) {
      taken.recycle();
      return null;
    }
    return taken;
  }

  /** Finding out takes a call, which pays only if the window may be known to be frozen. */
  private int activeWindow() {
    if (errands.anyStuck()) {
      for (AccessibilityWindowInfo window : automation.getWindows()) {
        if (window.isActive()) {
          return window.getId();
        }
      }
    }
    return Errands.UNKNOWN_WINDOW;
  }

  private AccessibilityNodeInfo findField(Errands.Progress progress) {
    AccessibilityNodeInfo focus = automation.findFocus(AccessibilityNodeInfo.FOCUS_INPUT);
    progress.made();
    return Field.find(focus == null ? activeRoot() : focus, progress);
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
