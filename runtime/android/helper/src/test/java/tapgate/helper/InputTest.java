package tapgate.helper;

import static android.view.MotionEvent.ACTION_CANCEL;
import static android.view.MotionEvent.ACTION_DOWN;
import static android.view.MotionEvent.ACTION_MOVE;
import static android.view.MotionEvent.ACTION_POINTER_DOWN;
import static android.view.MotionEvent.ACTION_POINTER_UP;
import static android.view.MotionEvent.ACTION_UP;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static tapgate.helper.Wire.key;
import static tapgate.helper.Wire.motion;

import android.hardware.input.IInputManager;
import android.os.ServiceManager;
import android.os.SystemClock;
import android.view.InputEvent;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.widget.PopupWindow;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.Before;
import org.junit.Test;
import tapgate.phone.Threads;

public class InputTest extends OnForm {
  private static final int SECOND_FINGER = 1 << MotionEvent.ACTION_POINTER_INDEX_SHIFT;
  private static final int ON_TITLE = TOP + 9;
  private static final List<Object[]> TAP = tapAt(9, TOP + Form.ROW_HEIGHT + 10);

  /** Copies of the events that the input service took. */
  private final List<InputEvent> injected = new CopyOnWriteArrayList<>();

  @Before
  public void recordEvents() {
    phone.input.gate = event -> injected.add(event.copy());
  }

  @Test
  public void aTapTogglesASwitch() {
    host.ask(Operations.TOUCH, true, TAP);
    awaitApp("the switch", form.wifi::isChecked);
    assertTrue(nodes().stream().anyMatch(node -> node.is(Nodes.CHECKED)));
  }

  @Test
  public void aViewGetsBothFingersAndNeitherEarly() {
    List<String> seen = new CopyOnWriteArrayList<>();
    change(() ->
        form.title.setOnTouchListener((view, event) -> {
          int last = event.getPointerCount() - 1;
          return seen.add("finger " + event.getPointerId(last) + " at " + (int) event.getX(last));
        }));
    long asked = SystemClock.uptimeMillis();
    int[] millis = {0, 10, 90, 99};
    host.ask(
        Operations.TOUCH,
        true,
        List.of(
            motion(millis[0], ACTION_DOWN, 100, ON_TITLE),
            motion(millis[1], ACTION_POINTER_DOWN | SECOND_FINGER, 100, ON_TITLE, 120, ON_TITLE),
            motion(millis[2], ACTION_POINTER_UP | SECOND_FINGER, 20, ON_TITLE, 200, ON_TITLE),
            motion(millis[3], ACTION_UP, 20, ON_TITLE)));
    awaitApp("four events", () -> seen.size() == millis.length);
    assertEquals(
        List.of("finger 0 at 100", "finger 1 at 120", "finger 1 at 200", "finger 0 at 20"), seen);
    for (int index = 0; index < millis.length; index++) {
      assertTrue(injected.get(index).getEventTime() >= asked + millis[index]);
    }
  }

  @Test
  public void aSleepingPhoneGetsInputOnlyIfAskedTo() {
    phone.input.awake = false;
    assertEquals(Host.ASLEEP, host.attempt(Operations.TOUCH, true, TAP).status);
    assertEquals(Host.ASLEEP, host.attempt(Operations.TYPE, true, "a").status);
    assertEquals(Host.ASLEEP, host.attempt(Operations.KEYS, true, List.of()).status);
    assertEquals(List.of(), injected);
    host.ask(Operations.TOUCH, false, TAP);
    assertEquals(2, injected.size());
  }

  @Test
  public void aRefusalFailsAndLiftsTheFingerWithoutAClick() {
    phone.input.gate =
        event -> ((MotionEvent) event).getAction() != ACTION_UP && injected.add(event.copy());
    assertTrue(host.failure(Operations.TOUCH, true, TAP).contains("refused"));
    assertEquals(ACTION_CANCEL, ((MotionEvent) injected.get(1)).getAction());
    assertFalse(make(form.wifi::isChecked));
  }

  @Test
  public void aTouchThatClosesItsOwnWindowIsNotAFailure() {
    PopupWindow popup = make(() -> form.popup("Menu"));
    node("Menu");
    // Holds the finger down until the window has gone.
    phone.input.gate =
        event -> {
          if (((MotionEvent) event).getAction() == ACTION_UP) {
            Threads.await("the popup to go", () -> phone.windows.count() == WINDOWS);
          }
          return true;
        };
    host.ask(Operations.TOUCH, true, tapAt(300, 500));
    assertFalse(make(popup::isShowing));
  }

  @Test
  public void aMissingInputMethodIsToldFromAFailure() {
    phone.missing.add("injectInputEvent");
    assertEquals(Host.UNABLE, host.attempt(Operations.TOUCH, true, TAP).status);
    assertEquals(Host.UNABLE, host.attempt(Operations.TYPE, true, "a").status);
    assertTrue(host.tree().has("Sign in"));
  }

  @Test
  public void aMalformedGestureSendsNothing() {
    host.failure(
        Operations.TOUCH, true, List.of(motion(0, ACTION_DOWN, 9, 9), motion(0, ACTION_MOVE)));
    host.failure(Operations.TOUCH, true, 2, motion(0, ACTION_DOWN, 9, 9));
    assertEquals(List.of(), injected);
  }

  @Test
  public void leavingReleasesWhatIsHeld() {
    host.ask(
        Operations.TOUCH,
        true,
        List.of(
            motion(0, ACTION_DOWN, 9, 9),
            motion(0, ACTION_POINTER_DOWN | SECOND_FINGER, 9, 9, 20, 9),
            motion(0, ACTION_POINTER_UP, 9, 9, 20, 9)));
    host.ask(Operations.KEYS, true, 1, key(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_CTRL_LEFT, 0));
    injected.clear();
    assertEquals(0, host.dismiss());

    assertEquals(2, injected.size());
    MotionEvent finger = (MotionEvent) injected.get(0);
    assertEquals(
        List.of(ACTION_CANCEL, 1, 1),
        List.of(finger.getAction(), finger.getPointerCount(), finger.getPointerId(0)));
    KeyEvent key = (KeyEvent) injected.get(1);
    assertEquals(
        List.of(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_CTRL_LEFT),
        List.of(key.getAction(), key.getKeyCode()));
    assertTrue(key.isCanceled());
  }

  @Test
  public void nothingIsSentOnceStopped() {
    Keys keys = new Keys(IInputManager.Stub.asInterface(ServiceManager.getService("input")));
    keys.stop();
    assertThrows(IllegalStateException.class, () -> keys.type("a"));
    assertEquals(List.of(), injected);
  }

  @Test
  public void aKeyEditsAField() {
    change(form.search::requestFocus);
    host.ask(Operations.SET_TEXT, "abc", 2);
    host.ask(
        Operations.KEYS,
        true,
        List.of(
            key(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_DEL, 0),
            key(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_DEL, 0)));
    assertEquals("ac", form.search.getText().toString());
  }

  @Test
  public void mappedTextIsTypedIntoAField() {
    change(form.search::requestFocus);
    assertTrue(host.ask(Operations.TYPE, true, "hi 42").bool());
    assertEquals("hi 42", form.search.getText().toString());
  }
}
