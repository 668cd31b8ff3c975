package tapgate.helper;

import android.hardware.input.IInputManager;
import android.hardware.input.InputManager;
import android.os.RemoteException;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keys of the virtual keyboard. */
final class Keys extends Player<Keys.Key> {
  /** When each held key went down, in that order. */
  private final Map<Integer, Long> downTimes = new LinkedHashMap<>();

  Keys(IInputManager input) {
    // The host reads a field back straight after typing, so the app must have had each key.
    super(input, InputManager.INJECT_INPUT_EVENT_MODE_WAIT_FOR_FINISH);
  }

  /** Reads the whole request first, so that a malformed one sends nothing. */
  void play(Request request) throws RemoteException {
    List<Key> keys = new ArrayList<>();
    for (int left = request.readCount(); left > 0; left--) {
      keys.add(
          new Key(
              request.readUnsignedInt(),
              request.readByte(),
              request.readInt(),
              request.readInt(),
              request.readInt(),
              request.readInt()));
    }
    playSteps(keys);
  }

  /** False, with nothing sent, if the keyboard's map lacks a character. */
  boolean type(String text) throws RemoteException {
    KeyEvent[] events =
        KeyCharacterMap.load(KeyCharacterMap.VIRTUAL_KEYBOARD).getEvents(text.toCharArray());
    if (events == null) {
      return false;
    }
    // The map stamps all its events at once, and Android drops any that is 10 s old when sent.
    List<Key> keys = new ArrayList<>();
    for (KeyEvent event : events) {
      keys.add(new Key(0, event.getAction(), event.getKeyCode(), 0, event.getMetaState(), 0));
    }
    playSteps(keys);
    return true;
  }

  @Override
  void send(Key key) throws RemoteException {
    long now = SystemClock.uptimeMillis();
    long downTime = downTimes.getOrDefault(key.code, now);
    inject(
        new KeyEvent(
            downTime,
            now,
            key.action,
            key.code,
            key.repeatCount,
            key.metaState,
            KeyCharacterMap.VIRTUAL_KEYBOARD,
            /* scancode= */ 0,
            key.flags,
            InputDevice.SOURCE_KEYBOARD));
    if (key.action == KeyEvent.ACTION_DOWN) {
      downTimes.put(key.code, downTime);
    } else {
      downTimes.remove(key.code);
    }
  }

  @Override
  void release() throws RemoteException {
    List<Integer> codes = new ArrayList<>(downTimes.keySet());
    Collections.reverse(codes);
    try {
      for (int code : codes) {
        send(new Key(0, KeyEvent.ACTION_UP, code, 0, 0, KeyEvent.FLAG_CANCELED));
      }
    } finally {
      downTimes.clear();
    }
  }

  static final class Key extends Player.Step {
    final int action;
    final int code;
    final int repeatCount;
    final int metaState;
    final int flags;

    Key(long atMillis, int action, int code, int repeatCount, int metaState, int flags) {
      super(atMillis);
      this.action = action;
      this.code = code;
      this.repeatCount = repeatCount;
      this.metaState = metaState;
      this.flags = flags;
    }
  }
}
