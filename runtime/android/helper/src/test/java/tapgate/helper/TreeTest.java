package tapgate.helper;

import static android.view.accessibility.AccessibilityWindowInfo.TYPE_APPLICATION;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_SYSTEM;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.graphics.Rect;
import android.os.SystemClock;
import android.view.IWindow;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityManager;
import android.view.accessibility.AccessibilityNodeProvider;
import android.widget.FrameLayout;
import android.widget.TextView;
import java.util.List;
import org.junit.Test;
import org.robolectric.annotation.Config;

public class TreeTest extends OnForm {

  @Test
  public void theActiveWindowStandsInWhenNoneIsListed() {
    phone.windows.withholdList(true);
    Wire.Tree tree = awaitTree("one window", read -> read.windows().size() == 1);
    assertEquals(new Wire.Display(360, 640, 0, true, false), tree.display());
    assertTrue(tree.windows().get(0).active());
    assertEquals(form.getPackageName(), tree.windows().get(0).packageName());
    assertEquals(form.getPackageName(), host.ask(Operations.FOREGROUND).string());
  }

  @Test
  public void nodesCarryTheirWidgetsState() {
    Wire.Node title = node("Sign in");
    assertEquals("android:id/title", title.id());
    assertEquals(List.of(0, TOP, 360, TOP + Form.ROW_HEIGHT), title.bounds());
    assertEquals("android.widget.LinearLayout", nodes().get(title.parent()).className());
    assertTrue(node("Search").is(Nodes.EDITABLE));
  }

  @Test
  public void hiddenViewsAreLeftOut() {
    change(() -> form.title.setVisibility(View.INVISIBLE));
    assertFalse(nodes().stream().anyMatch(node -> node.text().equals("Sign in")));
  }

  @Test
  public void windowsComeTopmostFirstAndClipped() {
    change(() -> form.addWindow(withoutRoot(), "rootless", new Rect(0, 300, 99, 399)));
    change(() -> form.addWindow(new TextView(form), "above", new Rect(-5, 99, 999, 199)));
    List<Wire.Window> windows =
        awaitTree("the window above", tree -> tree.windows().size() > WINDOWS).windows();
    assertEquals(
        List.of(TYPE_SYSTEM, TYPE_SYSTEM, TYPE_APPLICATION, TYPE_APPLICATION),
        windows.stream().map(Wire.Window::type).toList());
    assertEquals(
        List.of("above", "Form"), windows.stream().skip(2).map(Wire.Window::title).toList());
    assertEquals(List.of(0, 99, 360, 199), windows.get(2).bounds());
    assertEquals(-1, windows.get(3).nodes().get(0).parent());
  }

  @Test
  public void systemBarsAloneAreNotAScreen() {
    // As just after the helper's start, when the bars have connected and the app has not.
    change(() ->
        form.getSystemService(AccessibilityManager.class)
            .removeAccessibilityInteractionConnection(
                IWindow.Stub.asInterface(form.rows.getWindowToken())));
    assertEquals(List.of(), host.tree().windows());
    phone.windows.withholdList(true);
    phone.windows.withholdList(false);
    assertEquals(List.of(), host.tree().windows());
    assertEquals("", host.ask(Operations.FOREGROUND).string());
  }

  @Test
  public void depthIsBounded() {
    change(() -> {
      FrameLayout innermost = form.add(new FrameLayout(form));
      for (int depth = 0; depth < Tree.DEEPEST; depth++) {
        FrameLayout inner = new FrameLayout(form);
        innermost.addView(inner);
        innermost = inner;
      }
    });
    List<Wire.Node> nodes = nodes();
    int depth = 0;
    for (int place = nodes.size() - 1; place >= 0; place = nodes.get(place).parent()) {
      depth++;
    }
    assertEquals(Tree.DEEPEST, depth);
  }

  @Test
  @Config(sdk = 29) // One level is enough for a test with so many views.
  public void theNumberOfNodesIsBounded() {
    change(() -> {
      FrameLayout crowd = new FrameLayout(form);
      for (int row = 0; row < 100; row++) {
        FrameLayout group = new FrameLayout(form);
        for (int column = 0; column < Tree.MOST_NODES / 100; column++) {
          group.addView(new View(form));
        }
        crowd.addView(group);
      }
      form.add(crowd);
    });
    assertEquals(1 + Tree.MOST_NODES, nodes().size());
  }

  @Test
  public void toastsLastFourSecondsAndNotificationsAreNotToasts() {
    long before = SystemClock.uptimeMillis();
    change(() -> {
      AccessibilityEvent notification =
          event(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED, "android.app.Notification");
      notification.getText().add("Your code is 1234");
      form.getSystemService(AccessibilityManager.class).sendAccessibilityEvent(notification);
      form.toast("Saved");
    });
    assertEquals(
        List.of("Saved"), awaitTree("a toast", tree -> tree.toasts().contains("Saved")).toasts());
    awaitTree("no toast", tree -> tree.toasts().isEmpty());
    assertTrue(SystemClock.uptimeMillis() - before >= 4000);
  }

  @Test
  public void theCounterIgnoresAScreenReader() {
    Changes changes = new Changes();
    changes.onAccessibilityEvent(
        event(AccessibilityEvent.TYPE_VIEW_ACCESSIBILITY_FOCUSED, "android.view.View"));
    assertEquals(0, changes.counter());
    changes.onAccessibilityEvent(
        event(AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED, "android.view.View"));
    assertEquals(1, changes.counter());
  }

  @SuppressWarnings("deprecation") // Its replacement came in API 30.
  private static AccessibilityEvent event(int type, String className) {
    AccessibilityEvent event = AccessibilityEvent.obtain(type);
    event.setClassName(className);
    return event;
  }

  private View withoutRoot() {
    return new View(form) {
      @Override
      public AccessibilityNodeProvider getAccessibilityNodeProvider() {
        return new AccessibilityNodeProvider() {};
      }
    };
  }
}
