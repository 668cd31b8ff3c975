package tapgate.helper;

import static android.view.accessibility.AccessibilityWindowInfo.TYPE_INPUT_METHOD;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.app.AlertDialog;
import android.graphics.Rect;
import android.view.KeyEvent;
import android.view.WindowManager.LayoutParams;
import android.widget.Button;
import android.widget.LinearLayout;
import java.util.List;
import org.junit.Test;

/** The rules that the test phone takes from Android's window manager, seen through the helper. */
public class WindowsTest extends OnForm {
  private static final int ON_SWITCH = TOP + Form.ROW_HEIGHT + 10;

  @Test
  public void aDialogIsCentredAndHidesTheFormFromTreesAndTouches() {
    AlertDialog dialog = make(() -> new AlertDialog.Builder(form).setMessage("Sure?").show());
    Wire.Tree tree =
        awaitTree("the dialog alone", read -> read.has("Sure?") && !read.has("Sign in"));
    List<Integer> bounds = tree.windows().getLast().bounds();
    assertEquals(360, bounds.get(0) + bounds.get(2), 1);
    assertEquals(TOP + phone.windows.display.navigationBar().top, bounds.get(1) + bounds.get(3), 1);

    host.ask(Operations.TOUCH, true, tapAt(9, ON_SWITCH));
    awaitApp("the dialog to close", () -> !dialog.isShowing());
    awaitForm();
    assertFalse(make(form.wifi::isChecked));
  }

  @Test
  public void aPopupHangsFromItsAnchor() {
    change(() -> form.popup("Menu"));
    int top = TOP + Form.ROW_HEIGHT;
    assertEquals(List.of(0, top, 100, top + 50), node("Menu").bounds());
  }

  @Test
  public void aTouchPassesThroughAWindowThatIsNotTouchable() {
    change(() ->
        form.addWindow(
            new Button(form), "glass", new Rect(0, 0, 360, 300), LayoutParams.FLAG_NOT_TOUCHABLE));
    host.ask(Operations.TOUCH, true, tapAt(9, ON_SWITCH));
    awaitApp("the switch", form.wifi::isChecked);
    assertEquals(WINDOWS, host.tree().windows().size());
  }

  @Test
  public void theKeyboardComesForAFieldTakesTouchesAndGoesOnBack() {
    tap("Search");
    Rect keyboard = phone.windows.display.keyboard();
    Wire.Window window = awaitTree("the keyboard", tree -> tree.has("Space")).windows().get(2);
    assertEquals(TYPE_INPUT_METHOD, window.type());
    assertEquals(List.of(0, keyboard.top, 360, keyboard.bottom), window.bounds());
    tap("q");
    awaitApp("a letter", () -> form.search.getText().toString().equals("q"));
    assertEquals(1, phone.keyboard.touches());

    press(KeyEvent.KEYCODE_BACK);
    awaitForm();
    assertFalse(phone.keyboard.isShown());
  }

  @Test
  public void aFieldThatTheKeyboardWouldCoverIsBroughtAboveIt() {
    change(() -> ((LinearLayout.LayoutParams) form.title.getLayoutParams()).height = 350);
    change(form.title::requestLayout);
    tap("Search");
    int top = phone.windows.display.keyboard().top;
    awaitTree(
        "the field to rise",
        tree -> tree.find("Search").filter(node -> node.bounds().get(1) < top).isPresent());
    assertTrue(phone.keyboard.isShown());
  }

  @Test
  public void backLeavesTheAppAndAnIconOpensAnother() {
    tap("Back");
    tap("Network");
    assertTrue(node("Wi-Fi").is(Nodes.CHECKABLE));
    assertTrue(make(form::isDestroyed));
    tap("Home");
    assertEquals(
        "com.android.launcher3",
        awaitTree("the launcher", tree -> tree.has("Network")).windows().getLast().packageName());
  }
}
