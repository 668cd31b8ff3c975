package tapgate.helper;

import static android.view.MotionEvent.ACTION_CANCEL;
import static android.view.MotionEvent.ACTION_DOWN;
import static android.view.MotionEvent.ACTION_MOVE;
import static android.view.MotionEvent.ACTION_POINTER_DOWN;
import static android.view.MotionEvent.ACTION_POINTER_UP;
import static android.view.MotionEvent.ACTION_UP;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static tapgate.helper.Wire.key;
import static tapgate.helper.Wire.motion;

import android.view.KeyEvent;
import android.view.MotionEvent;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

@RunWith(RobolectricTestRunner.class)
public class InputTest {
  private static final int SECOND_FINGER = 1 << MotionEvent.ACTION_POINTER_INDEX_SHIFT;
  private static final int ON_SWITCH = Form.ROW_HEIGHT + 10;
  private static final List<Object[]> TAP =
      List.of(motion(0, ACTION_DOWN, 9, ON_SWITCH), motion(0, ACTION_UP, 9, ON_SWITCH));

  private final TestPhone phone = new TestPhone();

  @Test
  public void aTapTogglesASwitch() {
    phone.ask(Operations.TOUCH, true, TAP);
    assertTrue(phone.form.wifi.isChecked());
    assertTrue(phone.tree().nodes().stream().anyMatch(node -> node.is(Nodes.CHECKED)));
  }

  @Test
  public void aViewGetsBothFingersOnTime() {
    List<String> seen = new ArrayList<>();
    phone.form.title.setOnTouchListener(
        (view, event) -> {
          long millis = event.getEventTime() - event.getDownTime();
          int last = event.getPointerCount() - 1;
          return seen.add(
              millis + " ms: finger " + event.getPointerId(last) + " at " + (int) event.getX(last));
        });
    phone.ask(
        Operations.TOUCH,
        true,
        List.of(
            motion(0, ACTION_DOWN, 100, 9),
            motion(10, ACTION_POINTER_DOWN | SECOND_FINGER, 100, 9, 120, 9),
            motion(90, ACTION_POINTER_UP | SECOND_FINGER, 20, 9, 200, 9),
            motion(99, ACTION_UP, 20, 9)));
    assertEquals(
        List.of(
            "0 ms: finger 0 at 100",
            "10 ms: finger 1 at 120",
            "90 ms: finger 1 at 200",
            "99 ms: finger 0 at 20"),
        seen);
  }

  @Test
  public void aSleepingPhoneGetsInputOnlyIfAskedTo() {
    phone.awake = () -> false;
    assertEquals(2, phone.attempt(Operations.TOUCH, true, TAP).status);
    assertEquals(2, phone.attempt(Operations.TYPE, true, "a").status);
    assertEquals(2, phone.attempt(Operations.KEYS, true, List.of()).status);
    assertEquals(List.of(), phone.injected);
    phone.ask(Operations.TOUCH, false, TAP);
    assertEquals(2, phone.injected.size());
  }

  @Test
  public void aRefusalFailsAndLiftsTheFingerWithoutAClick() {
    phone.accepts = event -> ((MotionEvent) event).getAction() != ACTION_UP;
    assertTrue(phone.failure(Operations.TOUCH, true, TAP).contains("refused"));
    assertEquals(ACTION_CANCEL, ((MotionEvent) phone.injected.get(1)).getAction());
    assertFalse(phone.form.wifi.isChecked());
  }

  @Test
  public void aMalformedGestureSendsNothing() {
    phone.failure(
        Operations.TOUCH, true, List.of(motion(0, ACTION_DOWN, 9, 9), motion(0, ACTION_MOVE)));
    phone.failure(Operations.TOUCH, true, 2, motion(0, ACTION_DOWN, 9, 9));
    assertEquals(List.of(), phone.injected);
  }

  @Test
  public void stoppingReleasesWhatIsHeldAndRefusesMore() {
    phone.ask(
        Operations.TOUCH,
        true,
        List.of(
            motion(0, ACTION_DOWN, 9, 9),
            motion(0, ACTION_POINTER_DOWN | SECOND_FINGER, 9, 9, 20, 9),
            motion(0, ACTION_POINTER_UP, 9, 9, 20, 9)));
    phone.ask(Operations.KEYS, true, 1, key(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_CTRL_LEFT, 0));
    phone.injected.clear();
    phone.operations.stopInput();
    phone.failure(Operations.TOUCH, true, TAP);

    assertEquals(2, phone.injected.size());
    MotionEvent finger = (MotionEvent) phone.injected.get(0);
    assertEquals(
        List.of(ACTION_CANCEL, 1, 1),
        List.of(finger.getAction(), finger.getPointerCount(), finger.getPointerId(0)));
    KeyEvent key = (KeyEvent) phone.injected.get(1);
    assertEquals(
        List.of(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_CTRL_LEFT),
        List.of(key.getAction(), key.getKeyCode()));
    assertTrue(key.isCanceled());
  }

  @Test
  public void aKeyEditsAField() {
    phone.form.search.requestFocus();
    phone.ask(Operations.SET_TEXT, "abc", 2);
    phone.ask(
        Operations.KEYS,
        true,
        List.of(
            key(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_DEL, 0),
            key(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_DEL, 0)));
    assertEquals("ac", phone.form.search.getText().toString());
  }

  @Test
  public void mappedTextIsTypedIntoAField() {
    phone.form.search.requestFocus();
    assertTrue(phone.ask(Operations.TYPE, true, "hi 42").bool());
    assertEquals("hi 42", phone.form.search.getText().toString());
  }
}
