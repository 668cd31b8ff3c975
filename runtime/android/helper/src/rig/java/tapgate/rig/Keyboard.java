package tapgate.rig;

import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import java.util.ArrayList;
import java.util.List;

/** Recognises key presses, combinations and typed text in key events. */
public final class Keyboard {
  /** The rig takes text in one piece, so the map says how many characters a thread will type. */
  private static final ThreadLocal<Typing> TYPING = new ThreadLocal<>();

  private final List<Integer> pressed = new ArrayList<>();
  private int keysDown;
  private boolean longPress;

  private record Typing(int length, StringBuilder text) {}

  public static void expectText(int length) {
    TYPING.set(length == 0 ? null : new Typing(length, new StringBuilder()));
  }

  synchronized boolean accept(KeyEvent event) {
    Typing typing = TYPING.get();
    if (typing != null) {
      type(typing, event);
      return true;
    }
    if (event.getAction() == KeyEvent.ACTION_DOWN) {
      longPress |= (event.getFlags() & KeyEvent.FLAG_LONG_PRESS) != 0;
      if (event.getRepeatCount() == 0) {
        pressed.add(event.getKeyCode());
        keysDown++;
      }
      return true;
    }
    // Android drops the release of a key that is not down.
    if (keysDown > 0) {
      keysDown--;
      if ((event.getFlags() & KeyEvent.FLAG_CANCELED) != 0) {
        pressed.clear();
      }
      if (keysDown == 0) {
        report();
      }
    }
    return true;
  }

  private void report() {
    List<Object> arguments = new ArrayList<>(pressed);
    boolean held = longPress;
    pressed.clear();
    longPress = false;
    if (arguments.size() > 1) {
      arguments.add(0, "keycombination");
      Input.send(arguments.toArray());
    } else if (arguments.size() == 1 && held) {
      Input.send("keyevent", "--longpress", arguments.get(0));
    } else if (arguments.size() == 1) {
      Input.send("keyevent", arguments.get(0));
    }
  }

  /** A character is complete when its key, and Shift if it needs that, are up again. */
  private static void type(Typing typing, KeyEvent event) {
    boolean shift = event.getKeyCode() == KeyEvent.KEYCODE_SHIFT_LEFT;
    if (event.getAction() == KeyEvent.ACTION_DOWN) {
      if (!shift) {
        typing.text.append(KeyCharacterMap.character(event));
      }
    } else if (event.getMetaState() == 0 && typing.text.length() == typing.length) {
      TYPING.remove();
      // The rig reads "%s" as a space, and has no escape.
      for (String piece : typing.text.toString().split("(?<=%)(?=s)")) {
        Input.send("text", piece);
      }
    }
  }
}
