package tapgate.rig;

import android.hardware.input.IInputManager;
import android.os.IBinder;
import android.view.InputEvent;
import android.view.KeyEvent;
import android.view.MotionEvent;

/** Android's input service. The rig takes whole gestures, so a refusal comes at the last event. */
public final class InputService implements IInputManager, IBinder {
  private final Touchscreen touchscreen = new Touchscreen();
  private final Keyboard keyboard = new Keyboard();

  @Override
  public boolean injectInputEvent(InputEvent event, int mode) {
    return event instanceof MotionEvent motion
        ? touchscreen.accept(motion)
        : keyboard.accept((KeyEvent) event);
  }
}
