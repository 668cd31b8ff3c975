package tapgate.helper;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Reads the default display's windows side by side, so that a frozen one holds up no other. */
final class Windows {
  private final Automation automation;

  /** By window. Only a root names its package, and a frozen app gives none. */
  private final Map<Integer, CharSequence> packages = new ConcurrentHashMap<>();

  Windows(Automation automation) {
    this.automation = automation;
  }

  /** Topmost first; none if there is no screen to read. */
  synchronized List<Window> read(Rect display) throws InterruptedException {
    List<Window> windows = new ArrayList<>();
    List<Errands.Errand<List<Node>>> walks = new ArrayList<>();
    Set<Integer> ids = new HashSet<>();
    for (AccessibilityWindowInfo listing : automation.windows()) {
      windows.add(Window.listed(listing, display));
      walks.add(startWalk(listing.getId(), listing::getRoot, display));
      ids.add(listing.getId());
    }
    for (int index = 0; index < windows.size(); index++) {
      finishWalk(walks.get(index), windows.get(index));
    }
    packages.keySet().retainAll(ids);
    boolean lacksActive = windows.stream().anyMatch(window -> window.active && window.isRootless());
    // A keyboard or a bar takes touches even if it gives no root. An app's window has just closed.
    windows.removeIf(window -> window.isRootless() && (window.active || window.isApplication()));
    // The shade and the lock screen are active. The system bars alone would pass for a screen.
    boolean isScreen = windows.stream().anyMatch(window -> window.active || window.isApplication());
    List<Window> screen = isScreen && !lacksActive ? windows : withActiveWindow(windows, display);
    automation.endRead();
    return screen;
  }

  /** Android's list is empty or partial just after connecting, and some builds never give one. */
  private List<Window> withActiveWindow(List<Window> listed, Rect display)
      throws InterruptedException {
    Window active = Window.unlisted(Errands.UNKNOWN_WINDOW, display);
    finishWalk(startWalk(active.id, automation::activeRoot, display), active);
    if (active.isRootless()) {
      return Collections.emptyList();
    }
    if (!active.frozen) {
      active.bounds = active.nodes.get(0).bounds;
    }
    String owner = String.valueOf(active.packageName);
    // Nothing says whether these are above or below it, or are that very window.
    listed.removeIf(
        window -> window.isApplication() || owner.equals(String.valueOf(window.packageName)));
    listed.add(active);
    return listed;
  }

  private Errands.Errand<List<Node>> startWalk(
      int window, Supplier<AccessibilityNodeInfo> source, Rect display) {
    return automation.errands.start(
        window,
        progress -> {
          AccessibilityNodeInfo root = source.get();
          progress.made();
          if (root == null) {
            return Collections.emptyList();
          }
          CharSequence owner = root.getPackageName();
          packages.put(window, owner == null ? "" : owner);
          return Walk.from(root, display, progress);
        });
  }

  private void finishWalk(Errands.Errand<List<Node>> walk, Window window)
      throws InterruptedException {
    try {
      window.nodes = walk.result();
    } catch (Errands.Frozen silent) {
      window.frozen = true;
    }
    window.packageName = packages.get(window.id);
  }
}
