package tapgate.helper;

import static android.view.MotionEvent.ACTION_DOWN;
import static android.view.MotionEvent.ACTION_UP;

import android.view.Choreographer;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.junit.After;
import org.junit.Before;
import org.robolectric.annotation.Config;
import tapgate.phone.OnPhone;
import tapgate.phone.Threads;

/** Each test gets a fresh {@link Form} and a fresh helper, on a phone with a pixel to each dp. */
@Config(qualifiers = "w360dp-h640dp-mdpi")
public abstract class OnForm extends OnPhone {
  /** The form's, and the two bars. */
  static final int WINDOWS = 3;

  /** Where the form's first row starts, under the status bar. */
  static final int TOP = 24;

  /** Longer than Android holds back an event to merge it with the next. */
  private static final int QUIET_MILLIS = 150;

  private static boolean warm;

  Form form;
  Host host;

  protected OnForm() {}

  @Before
  public final void openForm() {
    if (!warm) {
      // Loading the fonts and the editor's classes can take long enough to pass for a freeze.
      Form first = phone.activities.open(Form.class);
      change(first.search::requestFocus);
      change(() -> first.search.setText(FieldTest.UNICODE));
      warm = true;
    }
    form = phone.activities.open(Form.class);
    host = Host.connected();
    awaitForm();
  }

  @After
  public final void leave() {
    host.process.kill();
    phone.mend();
  }

  static Request request(int operation, Object... fields) throws IOException {
    return Request.read(
        new DataInputStream(new ByteArrayInputStream(Wire.request(1, operation, fields))));
  }

  /** Changes the app, and returns once that has been laid out and drawn. */
  static void change(Runnable change) {
    make(Executors.callable(change));
  }

  /** The same, for a change that has a result. */
  static <T> T make(Callable<T> change) {
    AtomicBoolean drawn = new AtomicBoolean();
    T result =
        Threads.onMain(() -> {
          T made = change.call();
          Choreographer.getInstance()
              .postFrameCallback(time -> Threads.MAIN.post(() -> drawn.set(true)));
          return made;
        });
    Threads.await("a frame", drawn::get);
    return result;
  }

  /** Waits until something is true of the app. */
  static void awaitApp(String what, Callable<Boolean> condition) {
    Threads.await(what, () -> Threads.onMain(condition));
  }

  static List<Object[]> tapAt(int x, int y) {
    return List.of(Wire.motion(0, ACTION_DOWN, x, y), Wire.motion(0, ACTION_UP, x, y));
  }

  final void awaitForm() {
    awaitTree(
        "the form and the bars",
        tree ->
            tree.windows().size() == WINDOWS
                && tree.windows().stream().noneMatch(window -> window.nodes().isEmpty())
                && tree.has("Sign in")
                && isQuietSince(tree.counter()));
  }

  final Wire.Tree awaitTree(String what, Predicate<Wire.Tree> condition) {
    return Threads.awaitValue(what, host::tree, condition);
  }

  final void restartHelper() {
    host.dismiss();
    host = Host.connected();
  }

  /** The nodes of the form's window, which is the lowest. */
  final List<Wire.Node> nodes() {
    return host.tree().windows().getLast().nodes();
  }

  final Wire.Node node(String label) {
    return awaitTree(label, tree -> tree.has(label)).find(label).orElseThrow();
  }

  final void tap(String label) {
    List<Integer> bounds = node(label).bounds();
    host.ask(
        Operations.TOUCH,
        true,
        tapAt((bounds.get(0) + bounds.get(2)) / 2, (bounds.get(1) + bounds.get(3)) / 2));
  }

  final void press(int code) {
    host.ask(
        Operations.KEYS,
        true,
        List.of(Wire.key(ACTION_DOWN, code, 0), Wire.key(ACTION_UP, code, 0)));
  }

  private boolean isQuietSince(long counter) {
    return host.ask(Operations.WAIT, counter, QUIET_MILLIS).body.getLong() == counter;
  }
}
