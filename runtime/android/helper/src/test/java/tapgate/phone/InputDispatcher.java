package tapgate.phone;

import static android.view.WindowManager.LayoutParams.FLAG_WATCH_OUTSIDE_TOUCH;

import android.hardware.input.InputManager;
import android.os.Handler;
import android.os.Message;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.InputEvent;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/** Gives each touch to the window under its first finger, and each key to the focused window. */
public final class InputDispatcher {
  /** As long as Android lets an injection wait for the app. */
  private static final long INJECTION_SECONDS = 30;

  /** Sees each injected event first, and may refuse it as a vendor's build would. */
  public volatile Predicate<InputEvent> gate = event -> true;

  public volatile boolean awake = true;

  private final Windows windows;
  private final Keyboard keyboard;
  private final Activities activities;

  /** The window that has the gesture under way, or null. */
  private WindowState touched;

  private boolean backIsForKeyboard;

  InputDispatcher(Windows windows, Keyboard keyboard, Activities activities) {
    this.windows = windows;
    this.keyboard = keyboard;
    this.activities = activities;
  }

  /** False where Android reports a failure: the event had no window to go to, or was not taken. */
  boolean inject(InputEvent event, int mode) throws InterruptedException {
    if (!gate.test(event)) {
      return false;
    }
    if (event instanceof KeyEvent key && systemTakes(key)) {
      return true;
    }
    WindowState target =
        event instanceof MotionEvent motion ? touch(motion) : type((KeyEvent) event);
    if (target == null) {
      return mode == InputManager.INJECT_INPUT_EVENT_MODE_ASYNC;
    }
    return mode != InputManager.INJECT_INPUT_EVENT_MODE_WAIT_FOR_FINISH || awaitHandled(target);
  }

  /** A key of the system's own windows. */
  void press(int code) {
    long now = SystemClock.uptimeMillis();
    for (int action : new int[] {KeyEvent.ACTION_DOWN, KeyEvent.ACTION_UP}) {
      KeyEvent key =
          new KeyEvent(now, now, action, code, 0, 0, KeyCharacterMap.VIRTUAL_KEYBOARD, 0);
      key.setSource(InputDevice.SOURCE_KEYBOARD);
      if (!systemTakes(key)) {
        type(key);
      }
    }
  }

  private synchronized WindowState touch(MotionEvent event) {
    int action = event.getActionMasked();
    if (action == MotionEvent.ACTION_DOWN) {
      touched = findTouched(event);
    }
    // The rest of a gesture is dropped once its window has gone.
    WindowState target = touched != null && windows.shown().contains(touched) ? touched : null;
    if (target != null) {
      deliver(target, event, event.getAction());
    }
    if (action == MotionEvent.ACTION_UP || action == MotionEvent.ACTION_CANCEL) {
      touched = null;
    }
    return target;
  }

  private WindowState findTouched(MotionEvent down) {
    for (WindowState window : windows.shown()) {
      boolean inside = window.frame().contains((int) down.getX(), (int) down.getY());
      if (window.isTouchable() && (inside || window.isTouchModal())) {
        return window;
      }
      if (window.has(FLAG_WATCH_OUTSIDE_TOUCH)) {
        deliver(window, down, MotionEvent.ACTION_OUTSIDE);
      }
    }
    return null;
  }

  private static void deliver(WindowState window, MotionEvent onScreen, int action) {
    MotionEvent inWindow = MotionEvent.obtain(onScreen);
    inWindow.setAction(action);
    inWindow.offsetLocation(-window.frame().left, -window.frame().top);
    window.root.dispatchInputEvent(inWindow);
  }

  private WindowState type(KeyEvent key) {
    WindowState target = windows.focused();
    if (target != null) {
      target.root.dispatchInputEvent(new KeyEvent(key));
    }
    return target;
  }

  private synchronized boolean systemTakes(KeyEvent key) {
    boolean completes = key.getAction() == KeyEvent.ACTION_UP && !key.isCanceled();
    Runnable effect =
        switch (key.getKeyCode()) {
          case KeyEvent.KEYCODE_HOME -> activities::goHome;
          case KeyEvent.KEYCODE_POWER -> () -> awake = !awake;
          case KeyEvent.KEYCODE_SLEEP -> () -> awake = false;
          case KeyEvent.KEYCODE_WAKEUP -> () -> awake = true;
          case KeyEvent.KEYCODE_BACK -> {
            if (key.getAction() == KeyEvent.ACTION_DOWN) {
              backIsForKeyboard = keyboard.isShown();
            }
            yield backIsForKeyboard ? keyboard::hide : null;
          }
          default -> null;
        };
    if (effect != null && completes) {
      effect.run();
    }
    return effect != null;
  }

  private static boolean awaitHandled(WindowState window) throws InterruptedException {
    CountDownLatch handled = new CountDownLatch(1);
    Handler handler = new Handler(window.looper);
    Message after = Message.obtain(handler, handled::countDown);
    // As input is, so that a pending frame holds back neither.
    after.setAsynchronous(true);
    handler.sendMessage(after);
    return handled.await(INJECTION_SECONDS, TimeUnit.SECONDS);
  }
}
