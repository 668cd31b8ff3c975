package tapgate.helper;

import static org.junit.Assert.assertEquals;
import static org.robolectric.Shadows.shadowOf;

import android.app.ActivityThread;
import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.hardware.input.IInputManager;
import android.os.Build;
import android.os.IPowerManager;
import android.os.Looper;
import android.view.IWindowManager;
import android.view.InputEvent;
import android.view.MotionEvent;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityManager;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.robolectric.Robolectric;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowUiAutomation;

/** The helper's operations, on a {@link Form}, reached by frames. */
final class TestPhone {
  final Form form;
  final ShadowAutomation system;
  final Changes changes = new Changes();
  final Operations operations;

  /** Copies of the events that the input service took. */
  final List<InputEvent> injected = new ArrayList<>();

  Predicate<InputEvent> accepts = event -> true;
  BooleanSupplier awake = () -> true;
  BooleanSupplier locked = () -> false;

  TestPhone() {
    this(ActivityThread.currentActivityThread());
  }

  @SuppressWarnings("deprecation") // The constructor that every level has.
  TestPhone(ActivityThread thread) {
    form = Robolectric.buildActivity(Form.class).setup().get();
    shadowOf(form.getSystemService(AccessibilityManager.class)).setEnabled(true);
    UiAutomation automation =
        new UiAutomation(Looper.getMainLooper(), new UiAutomationConnection());
    system = Shadow.extract(automation);
    system.activeRoot = form.getWindow().getDecorView();
    if (Build.VERSION.SDK_INT == 24) {
      // At this level Robolectric never tells the window that it is on show.
      system.activeRoot.getViewRootImpl().dispatchAppVisibility(true);
    }
    Screen screen =
        new Screen(
            service(IPowerManager.class, arguments -> awake.getAsBoolean()),
            service(IWindowManager.class, arguments -> locked.getAsBoolean()));
    IInputManager input =
        service(IInputManager.class, arguments -> inject((InputEvent) arguments[0]));
    operations =
        new Operations(
            new Automation(automation), changes, screen, input, new ShellContext(thread));
  }

  /** Any answer, with the app idle before and after. */
  Wire.Answer attempt(int operation, Object... fields) {
    shadowOf(Looper.getMainLooper()).idle();
    try {
      return new Wire.Answer(operations.answer(request(operation, fields)).toByteArray());
    } finally {
      shadowOf(Looper.getMainLooper()).idle();
    }
  }

  static Request request(int operation, Object... fields) {
    try (DataInputStream frame =
        new DataInputStream(new ByteArrayInputStream(Wire.request(1, operation, fields)))) {
      return Request.read(frame);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  Wire.Answer ask(int operation, Object... fields) {
    Wire.Answer answer = attempt(operation, fields);
    assertEquals(answer.status == 1 ? answer.string() : "asleep", 0, answer.status);
    return answer;
  }

  /** The message of a request that must fail. */
  String failure(int operation, Object... fields) {
    Wire.Answer answer = attempt(operation, fields);
    assertEquals(1, answer.status);
    return answer.string();
  }

  Wire.Tree tree() {
    return ask(Operations.TREE).tree();
  }

  /** The node whose text or hint this is. */
  Wire.Node node(String label) {
    return tree().nodes().stream()
        .filter(node -> node.text().equals(label) || node.hint().equals(label))
        .findFirst()
        .orElseThrow();
  }

  void tap(String label) {
    List<Integer> bounds = node(label).bounds();
    int x = (bounds.get(0) + bounds.get(2)) / 2;
    int y = (bounds.get(1) + bounds.get(3)) / 2;
    ask(
        Operations.TOUCH,
        true,
        List.of(
            Wire.motion(0, MotionEvent.ACTION_DOWN, x, y),
            Wire.motion(0, MotionEvent.ACTION_UP, x, y)));
  }

  @SuppressWarnings("deprecation") // Its replacement came in API 30.
  void announce(int type, String className, String text) {
    AccessibilityEvent event = AccessibilityEvent.obtain(type);
    event.setClassName(className);
    event.getText().add(text);
    changes.onAccessibilityEvent(event);
  }

  void toast(String text) {
    announce(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED, "android.widget.Toast$TN", text);
  }

  private boolean inject(InputEvent event) {
    if (!accepts.test(event)) {
      return false;
    }
    injected.add(event.copy());
    return ShadowUiAutomation.injectInputEvent(event.copy());
  }

  /** A system service of which the helper calls one method. */
  private static <T> T service(Class<T> type, Function<Object[], Object> answer) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answer.apply(arguments)));
  }
}
