package tapgate.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.widget.EditText;
import android.widget.FrameLayout;
import java.nio.charset.StandardCharsets;
import org.junit.Test;

public class FieldTest extends OnForm {
  static final String UNICODE = "你好 שלום 🙂";

  @Test
  public void unicodeLandsInTheTappedField() {
    tap("Search");
    awaitApp("the focus", form.search::isFocused);
    assertTrue(host.ask(Operations.SET_TEXT, UNICODE, 2).bool());
    assertEquals(UNICODE, form.search.getText().toString());
    Wire.Field field = field();
    assertEquals(new Wire.Field(field.flags(), UNICODE, 2, 2), field);
  }

  @Test
  public void nothingIsWrittenWithoutAFocusedField() {
    assertNull(field());
    assertFalse(host.ask(Operations.SET_TEXT, "lost", 4).bool());
    assertEquals("", form.search.getText().toString());
  }

  @Test
  public void aFieldIsFoundBelowTheViewThatClaimsFocus() {
    EditText field =
        make(() -> {
          FrameLayout claimant =
              new FrameLayout(form) {
                @Override
                public View findFocus() {
                  return hasFocus() ? this : null;
                }
              };
          EditText inside = new EditText(form);
          form.add(claimant).addView(inside);
          return inside;
        });
    change(field::requestFocus);
    assertTrue(host.ask(Operations.SET_TEXT, "found", 5).bool());
    assertEquals("found", field.getText().toString());
  }

  @Test
  public void aHintIsNotTakenForText() {
    assertTrue(node("Search").is(Nodes.SHOWS_HINT));
    assertEquals("Search", node("Search").hint());
    change(form.search::requestFocus);
    assertTrue(showsHint());
    host.ask(Operations.SET_TEXT, "Search", 6);
    assertFalse(showsHint());
    host.ask(Operations.SET_TEXT, "", 0);
    assertTrue(showsHint());
  }

  @Test
  public void anEmptyPasswordShowsItsHint() {
    change(form.password::requestFocus);
    assertTrue(showsHint());
    assertEquals("Password", field().text());
  }

  @Test
  public void aPasswordStaysHidden() {
    change(form.password::requestFocus);
    host.ask(Operations.SET_TEXT, "hunter2", 7);
    assertEquals("hunter2", form.password.getText().toString());
    checkHidden();
  }

  @Test
  public void aPasswordStaysHiddenWhenItsViewGivesItAway() {
    change(form.password::requestFocus);
    change(() -> form.password.setText("hunter2"));
    change(() ->
        form.password.setAccessibilityDelegate(
            new View.AccessibilityDelegate() {
              @Override
              public void onInitializeAccessibilityNodeInfo(View view, AccessibilityNodeInfo node) {
                super.onInitializeAccessibilityNodeInfo(view, node);
                // As a home-made field would: the true text, and no sign of being an editor.
                node.setText("hunter2");
                node.setMovementGranularities(0);
                node.setTextSelection(-1, -1);
                node.setInputType(0);
              }
            }));
    checkHidden();
  }

  private void checkHidden() {
    assertEquals("•••••••", field().text());
    assertTrue(node("•••••••").is(Nodes.PASSWORD));
    assertFalse(
        new String(host.ask(Operations.TREE).frame, StandardCharsets.UTF_8).contains("hunter"));
  }

  private Wire.Field field() {
    return host.ask(Operations.FIELD).field();
  }

  private boolean showsHint() {
    return (field().flags() & Nodes.SHOWS_HINT) != 0;
  }
}
