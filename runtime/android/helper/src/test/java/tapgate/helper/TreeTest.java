package tapgate.helper;

import static android.view.accessibility.AccessibilityWindowInfo.TYPE_APPLICATION;
import static android.view.accessibility.AccessibilityWindowInfo.TYPE_SYSTEM;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.app.Dialog;
import android.graphics.Rect;
import android.os.SystemClock;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityWindowInfo;
import android.widget.FrameLayout;
import android.widget.TextView;
import java.util.List;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;

@RunWith(RobolectricTestRunner.class)
public class TreeTest {
  private static final Rect WHOLE = new Rect(0, 0, 360, 640);

  private final TestPhone phone = new TestPhone();

  @Test
  public void theActiveWindowStandsInWhenNoneIsListed() {
    Wire.Tree tree = phone.tree();
    assertEquals(new Wire.Display(360, 640, 0, true, false), tree.display());
    assertEquals(1, tree.windows().size());
    assertTrue(tree.windows().get(0).active());
    assertEquals(phone.form.getPackageName(), tree.windows().get(0).packageName());
    assertEquals(phone.form.getPackageName(), phone.ask(Operations.FOREGROUND).string());
  }

  @Test
  public void nodesCarryTheirWidgetsState() {
    Wire.Node title = phone.node("Sign in");
    assertEquals("android:id/title", title.id());
    assertEquals(List.of(0, 0, 360, Form.ROW_HEIGHT), title.bounds());
    assertEquals(
        "android.widget.LinearLayout", phone.tree().nodes().get(title.parent()).className());
    assertTrue(phone.node("Search").is(Nodes.EDITABLE));
  }

  @Test
  public void hiddenViewsAreLeftOut() {
    phone.form.title.setVisibility(View.INVISIBLE);
    assertFalse(phone.tree().nodes().stream().anyMatch(node -> node.text().equals("Sign in")));
  }

  @Test
  public void windowsComeTopmostFirstAndClipped() {
    Dialog dialog = new Dialog(phone.form);
    dialog.setContentView(new TextView(phone.form));
    dialog.show();
    View above = dialog.getWindow().getDecorView();
    phone.system.windows.add(
        ShadowWindow.of(phone.system.activeRoot, TYPE_APPLICATION, 0, "app", WHOLE));
    phone.system.windows.add(ShadowWindow.of(null, TYPE_APPLICATION, 2, "rootless", WHOLE));
    phone.system.windows.add(
        ShadowWindow.of(above, TYPE_SYSTEM, 1, "above", new Rect(-5, 9, 999, 99)));
    List<Wire.Window> windows = phone.tree().windows();
    assertEquals(List.of("above", "app"), windows.stream().map(Wire.Window::title).toList());
    assertEquals(List.of(0, 9, 360, 99), windows.get(0).bounds());
    assertEquals(-1, windows.get(1).nodes().get(0).parent());
  }

  @Test
  public void systemBarsAloneAreNotAScreen() {
    AccessibilityWindowInfo app = ShadowWindow.of(null, TYPE_APPLICATION, 0, "app", WHOLE);
    app.setActive(true);
    phone.system.windows.add(ShadowWindow.of(phone.form.title, TYPE_SYSTEM, 1, "bar", WHOLE));
    phone.system.windows.add(app);
    phone.system.activeRoot = null;
    assertEquals(List.of(), phone.tree().windows());
    assertEquals("", phone.ask(Operations.FOREGROUND).string());
  }

  @Test
  public void depthIsBounded() {
    FrameLayout innermost = phone.form.add(new FrameLayout(phone.form));
    for (int depth = 0; depth < Tree.DEEPEST; depth++) {
      FrameLayout inner = new FrameLayout(phone.form);
      innermost.addView(inner);
      innermost = inner;
    }
    List<Wire.Node> nodes = phone.tree().nodes();
    int depth = 0;
    for (int place = nodes.size() - 1; place >= 0; place = nodes.get(place).parent()) {
      depth++;
    }
    assertEquals(Tree.DEEPEST, depth);
  }

  @Test
  @Config(sdk = 29) // One level is enough for a test with so many views.
  public void theNumberOfNodesIsBounded() {
    FrameLayout crowd = new FrameLayout(phone.form);
    for (int row = 0; row < 100; row++) {
      FrameLayout group = new FrameLayout(phone.form);
      for (int column = 0; column < Tree.MOST_NODES / 100; column++) {
        group.addView(new View(phone.form));
      }
      crowd.addView(group);
    }
    phone.form.add(crowd);
    assertEquals(1 + Tree.MOST_NODES, phone.tree().nodes().size());
  }

  @Test
  public void toastsLastFourSecondsAndNotificationsAreNotToasts() {
    phone.toast("Saved");
    phone.announce(
        AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED,
        "android.app.Notification",
        "Your code is 1234");
    SystemClock.sleep(3900);
    assertEquals(List.of("Saved"), phone.tree().toasts());
    SystemClock.sleep(200);
    assertEquals(List.of(), phone.tree().toasts());
  }

  @Test
  public void theCounterIgnoresAScreenReader() {
    phone.announce(AccessibilityEvent.TYPE_VIEW_ACCESSIBILITY_FOCUSED, "android.view.View", "");
    assertEquals(0, phone.ask(Operations.WAIT, 0L, 1).body.getLong());
    phone.announce(AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED, "android.view.View", "");
    assertEquals(1, phone.tree().counter());
  }
}
