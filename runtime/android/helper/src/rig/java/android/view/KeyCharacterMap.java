package android.view;

import java.util.ArrayList;
import java.util.List;
import tapgate.rig.Keyboard;

/** The ASCII part of the virtual keyboard's map. */
public final class KeyCharacterMap {
  public static final int VIRTUAL_KEYBOARD = -1;

  // A character's place is its key code; a zero marks a key that types nothing.
  private static final String PLAIN =
      "\0".repeat(7)
          + "0123456789"
          + "\0".repeat(12)
          + "abcdefghijklmnopqrstuvwxyz,.\0\0\0\0\t \0\0\0\n\0`-=[]\\;'/";
  private static final String SHIFTED =
      "\0".repeat(7)
          + ")!@#$%^&*("
          + "\0".repeat(12)
          + "ABCDEFGHIJKLMNOPQRSTUVWXYZ<>"
          + "\0".repeat(11)
          + "~_+{}|:\"?";
  private static final int SHIFT = KeyEvent.META_SHIFT_ON | KeyEvent.META_SHIFT_LEFT_ON;

  public static KeyCharacterMap load(int deviceId) {
    return new KeyCharacterMap();
  }

  public static char character(KeyEvent event) {
    return ((event.getMetaState() & SHIFT) == 0 ? PLAIN : SHIFTED).charAt(event.getKeyCode());
  }

  public KeyEvent[] getEvents(char[] characters) {
    List<KeyEvent> events = new ArrayList<>();
    for (char character : characters) {
      int plain = PLAIN.indexOf(character);
      int shifted = SHIFTED.indexOf(character);
      if (plain > 0) {
        events.add(event(KeyEvent.ACTION_DOWN, plain, 0));
        events.add(event(KeyEvent.ACTION_UP, plain, 0));
      } else if (shifted > 0) {
        events.add(event(KeyEvent.ACTION_DOWN, KeyEvent.KEYCODE_SHIFT_LEFT, SHIFT));
        events.add(event(KeyEvent.ACTION_DOWN, shifted, SHIFT));
        events.add(event(KeyEvent.ACTION_UP, shifted, SHIFT));
        events.add(event(KeyEvent.ACTION_UP, KeyEvent.KEYCODE_SHIFT_LEFT, 0));
      } else {
        return null;
      }
    }
    Keyboard.expectText(characters.length);
    return events.toArray(new KeyEvent[0]);
  }

  private static KeyEvent event(int action, int code, int metaState) {
    return new KeyEvent(
        0, 0, action, code, 0, metaState, VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD);
  }
}
