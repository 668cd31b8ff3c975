package tapgate.helper;

import android.hardware.input.IInputManager;
import android.hardware.input.InputManager;
import android.os.RemoteException;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.MotionEvent;
import android.view.MotionEvent.PointerCoords;
import android.view.MotionEvent.PointerProperties;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Fingers on the touchscreen. */
final class Touch extends Player<Touch.Motion> {
  /** Android reports a change of windows once they hold still, and at most half a second late. */
  private static final long REPORT_MILLIS = 700;

  private final Changes changes;
  private long downTime;

  /** The fingers that are down, or null. */
  private Finger[] held;

  Touch(IInputManager input, Changes changes) {
    // Waiting for the app to handle each move would stretch a fling into a drag.
    super(input, InputManager.INJECT_INPUT_EVENT_MODE_WAIT_FOR_RESULT);
    this.changes = changes;
  }

  /** Reads the whole request first, so that a malformed one sends nothing. */
  void play(Request request) throws RemoteException, InterruptedException {
    List<Motion> motions = new ArrayList<>();
    for (int left = request.readCount(); left > 0; left--) {
      motions.add(new Motion(request));
    }
    long sentBefore = eventsSent();
    long windowsBefore = changes.windowCounter();
    try {
      playSteps(motions);
    } catch (Refused refused) {
      // A touch that landed and closed its window, as one outside a menu does, has done its work.
      if (eventsSent() == sentBefore || !changes.windowsChange(windowsBefore, REPORT_MILLIS)) {
        throw refused;
      }
    }
  }

  @Override
  void send(Motion motion) throws RemoteException {
    if (motion.action == MotionEvent.ACTION_DOWN) {
      downTime = SystemClock.uptimeMillis();
    }
    injectMotion(motion.action, motion.fingers);
    held = motion.fingersLeftDown();
  }

  @Override
  void release() throws RemoteException {
    Finger[] fingers = held;
    held = null;
    if (fingers != null) {
      injectMotion(MotionEvent.ACTION_CANCEL, fingers);
    }
  }

  private void injectMotion(int action, Finger[] fingers) throws RemoteException {
    PointerProperties[] properties = new PointerProperties[fingers.length];
    PointerCoords[] places = new PointerCoords[fingers.length];
    for (int index = 0; index < fingers.length; index++) {
      properties[index] = fingers[index].properties;
      places[index] = fingers[index].place;
    }
    MotionEvent event =
        MotionEvent.obtain(
            downTime,
            SystemClock.uptimeMillis(),
            action,
            fingers.length,
            properties,
            places,
            /* metaState= */ 0,
            /* buttonState= */ 0,
            /* xPrecision= */ 1,
            /* yPrecision= */ 1,
            /* deviceId= */ 0,
            /* edgeFlags= */ 0,
            InputDevice.SOURCE_TOUCHSCREEN,
            /* flags= */ 0);
    try {
      inject(event);
    } finally {
      event.recycle();
    }
  }

  static final class Motion extends Player.Step {
    final int action;
    final Finger[] fingers;

    Motion(Request request) {
      super(request.readUnsignedInt());
      action = request.readInt();
      fingers = new Finger[request.readCount()];
      if (actingFinger() >= fingers.length) {
        throw new IllegalArgumentException("a motion lacks the pointer that its action names");
      }
      for (int index = 0; index < fingers.length; index++) {
        fingers[index] = new Finger(request);
      }
    }

    /** Android rejects a cancellation that does not name exactly these. */
    Finger[] fingersLeftDown() {
      switch (action & MotionEvent.ACTION_MASK) {
        case MotionEvent.ACTION_UP:
        case MotionEvent.ACTION_CANCEL:
          return null;
        case MotionEvent.ACTION_POINTER_UP:
          List<Finger> others = new ArrayList<>(Arrays.asList(fingers));
          others.remove(actingFinger());
          return others.toArray(new Finger[0]);
        default:
          return fingers;
      }
    }

    private int actingFinger() {
      return action >>> MotionEvent.ACTION_POINTER_INDEX_SHIFT;
    }
  }

  private static final class Finger {
    final PointerProperties properties = new PointerProperties();
    final PointerCoords place = new PointerCoords();

    Finger(Request request) {
      properties.id = request.readByte();
      place.x = request.readInt();
      place.y = request.readInt();
      // Some gesture detectors ignore a touch of unknown tool or no pressure.
      properties.toolType = MotionEvent.TOOL_TYPE_FINGER;
      place.pressure = 1;
      place.size = 1;
    }
  }
}
