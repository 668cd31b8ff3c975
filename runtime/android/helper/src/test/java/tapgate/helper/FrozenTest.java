package tapgate.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import android.os.SystemClock;
import android.view.KeyEvent;
import java.util.concurrent.CompletableFuture;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import tapgate.phone.Threads;

/** An app whose main thread does not answer. */
public class FrozenTest extends OnForm {
  /** How long Android waits for each of the app's answers. */
  private static final long ANDROID_MILLIS = 5000;

  private final CompletableFuture<Void> thawed = new CompletableFuture<>();
  private long frozenAt;

  @Before
  public void freeze() {
    change(form.search::requestFocus);
    awaitForm();
    long counter = host.tree().counter();
    frozenAt = SystemClock.uptimeMillis();
    // The click's event has Android's node cache ask the app again, if the cache has that node.
    Threads.MAIN.post(() -> {
      form.wifi.performClick();
      thawed.join();
    });
    host.ask(Operations.WAIT, counter, Integer.MAX_VALUE);
  }

  @After
  public void thaw() {
    thawed.complete(null);
  }

  @Test
  public void aTreeNamesItPromptlyAndTheHelperLives() {
    Wire.Tree tree = host.ask(Operations.TREE).tree();
    assertTrue(SystemClock.uptimeMillis() - frozenAt < ANDROID_MILLIS);
    assertEquals(form.getPackageName(), tree.frozen());
    assertTrue(tree.has("Home"));
    assertFalse(tree.has("Sign in"));

    thaw();
    assertTrue(host.tree().has("Sign in"));
  }

  @Test
  public void itsFieldIsNotWrittenAndTheAnswerSaysWhy() {
    assertEquals(Host.FROZEN, host.attempt(Operations.SET_TEXT, "lost", 4).status);
    thaw();
    assertEquals("", make(() -> form.search.getText().toString()));
  }

  @Test
  public void theRestOfThePhoneStillWorks() {
    assertEquals(360, host.ask(Operations.DISPLAY).display().width());
    press(KeyEvent.KEYCODE_HOME);
    assertFalse(awaitTree("the launcher", tree -> tree.has("Network")).has("Sign in"));
  }
}
