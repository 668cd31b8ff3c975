package tapgate.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertTrue;

import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import java.nio.charset.StandardCharsets;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

@RunWith(RobolectricTestRunner.class)
public class FieldTest {
  static final String UNICODE = "你好 שלום 🙂";

  private final TestPhone phone = new TestPhone();

  @Test
  public void unicodeLandsInTheTappedField() {
    phone.tap("Search");
    assertTrue(phone.ask(Operations.SET_TEXT, UNICODE, 2).bool());
    assertEquals(UNICODE, phone.form.search.getText().toString());
    Wire.Field field = field();
    assertEquals(new Wire.Field(field.flags(), UNICODE, 2, 2), field);
  }

  @Test
  public void nothingIsWrittenWithoutAFocusedField() {
    assertNull(field());
    assertFalse(phone.ask(Operations.SET_TEXT, "lost", 4).bool());
    assertEquals("", phone.form.search.getText().toString());
  }

  @Test
  public void aFieldIsFoundBelowTheViewThatClaimsFocus() {
    phone.form.search.requestFocus();
    assertTrue(Field.setText(ShadowNode.of(phone.form.rows), "found", 5));
    assertEquals("found", phone.form.search.getText().toString());
  }

  @Test
  public void aHintIsNotTakenForText() {
    assertTrue(phone.node("Search").is(Nodes.SHOWS_HINT));
    assertEquals("Search", phone.node("Search").hint());
    phone.form.search.requestFocus();
    assertTrue(showsHint());
    phone.ask(Operations.SET_TEXT, "Search", 6);
    assertFalse(showsHint());
    phone.ask(Operations.SET_TEXT, "", 0);
    assertTrue(showsHint());
  }

  @Test
  public void anEmptyPasswordShowsItsHint() {
    phone.form.password.requestFocus();
    assertTrue(showsHint());
    assertEquals("Password", field().text());
  }

  @Test
  public void aPasswordStaysHidden() {
    phone.form.password.requestFocus();
    phone.ask(Operations.SET_TEXT, "hunter2", 7);
    assertEquals("hunter2", phone.form.password.getText().toString());
    checkHidden();
  }

  @Test
  public void aPasswordStaysHiddenWhenItsViewGivesItAway() {
    phone.form.password.requestFocus();
    phone.form.password.setText("hunter2");
    phone.form.password.setAccessibilityDelegate(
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
        });
    checkHidden();
  }

  private void checkHidden() {
    assertEquals("•••••••", field().text());
    assertTrue(phone.node("•••••••").is(Nodes.PASSWORD));
    assertFalse(
        new String(phone.ask(Operations.TREE).frame, StandardCharsets.UTF_8).contains("hunter"));
  }

  private Wire.Field field() {
    return phone.ask(Operations.FIELD).field();
  }

  private boolean showsHint() {
    return (field().flags() & Nodes.SHOWS_HINT) != 0;
  }
}
