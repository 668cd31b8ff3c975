package tapgate.helper;

import android.hardware.input.IInputManager;
import android.os.RemoteException;
import android.os.SystemClock;
import android.view.InputEvent;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Sends steps of input at their times, and lets go of what is held if one fails or the helper ends.
 *
 * <p>It goes to the input service, as the {@code input} command does. UiAutomation's own method
 * first waits for window animations to end, from API 29 on.
 */
abstract class Player<S extends Player.Step> {
  private final IInputManager input;
  private final int mode;
  private final AtomicLong sent = new AtomicLong();
  private boolean stopped;

  /** {@code mode} must be one that waits: the asynchronous one hides refusals. */
  Player(IInputManager input, int mode) {
    this.input = input;
    this.mode = mode;
  }

  /** Sends one step and notes what is then held. Called with the lock. */
  abstract void send(S step) throws RemoteException;

  /** Lets go of whatever is held, in a way that completes no click. Called with the lock. */
  abstract void release() throws RemoteException;

  final void playSteps(List<S> steps) throws RemoteException {
    long start = SystemClock.uptimeMillis();
    boolean finished = false;
    try {
      for (S step : steps) {
        long early = start + step.atMillis - SystemClock.uptimeMillis();
        if (early > 0) {
          SystemClock.sleep(early);
        }
        sendUnlessStopped(step);
      }
      finished = true;
    } finally {
      if (!finished) {
        tryRelease();
      }
    }
  }

  final synchronized void stop() {
    stopped = true;
    tryRelease();
  }

  final void inject(InputEvent event) throws RemoteException {
    if (!input.injectInputEvent(event, mode)) {
      throw new Refused();
    }
    sent.incrementAndGet();
  }

  /** How many events Android has taken. */
  final long eventsSent() {
    return sent.get();
  }

  private synchronized void sendUnlessStopped(S step) throws RemoteException {
    if (stopped) {
      throw new IllegalStateException("the helper is exiting");
    }
    send(step);
  }

  /** A failure here must not hide the one that led to it. */
  private synchronized void tryRelease() {
    try {
      release();
    } catch (RemoteException | RuntimeException failure) {
      Fallback.report("releasing input", failure);
    }
  }

  /** Android had no window to give an event to. */
  static final class Refused extends IllegalStateException {
    private static final long serialVersionUID = 1;

    Refused() {
      super("Android refused the input event");
    }
  }

  /** An event and its time from the start. */
  static class Step {
    final long atMillis;

    Step(long atMillis) {
      this.atMillis = atMillis;
    }
  }
}
