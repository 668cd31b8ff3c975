package tapgate.phone;

import android.content.Context;
import android.graphics.Color;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.widget.LinearLayout;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** An input method's window. It types by key events, and counts the touches that land on it. */
public final class Keyboard {
  private static final List<String> ROWS = List.of("qwertyuiop", "asdfghjkl", "zxcvbnm");

  private final Windows windows;
  private final AtomicInteger touches = new AtomicInteger();
  private volatile LinearLayout view;

  /** The window that asked for the keyboard, or null while it is hidden. */
  private volatile WindowState target;

  Keyboard(Windows windows) {
    this.windows = windows;
    windows.onChange(this::followFocus);
  }

  public boolean isShown() {
    return target != null;
  }

  /** Since the app was opened. */
  public int touches() {
    return touches.get();
  }

  /** Android refuses a view whose window lacks the focus. */
  public boolean showFor(View field) {
    WindowState window = windows.find(field.getWindowToken());
    if (window == null || window != windows.focused()) {
      return false;
    }
    setTarget(window);
    return true;
  }

  public void hide() {
    setTarget(null);
  }

  void forgetTouches() {
    touches.set(0);
  }

  void attach(Context base, InputDispatcher input) {
    view =
        new LinearLayout(SystemWindow.context(base, "com.android.inputmethod.latin")) {
          @Override
          public boolean dispatchTouchEvent(MotionEvent event) {
            if (event.getActionMasked() == MotionEvent.ACTION_DOWN) {
              touches.incrementAndGet();
            }
            return super.dispatchTouchEvent(event);
          }
        };
    view.setOrientation(LinearLayout.VERTICAL);
    view.setBackgroundColor(Color.DKGRAY);
    view.setVisibility(View.GONE);
    for (String letters : ROWS) {
      LinearLayout row = addRow();
      for (char letter : letters.toCharArray()) {
        addKey(row, String.valueOf(letter), KeyEvent.KEYCODE_A + letter - 'a', input);
      }
    }
    LinearLayout last = addRow();
    addKey(last, "Delete", KeyEvent.KEYCODE_DEL, input);
    addKey(last, "Space", KeyEvent.KEYCODE_SPACE, input);
    addKey(last, "Enter", KeyEvent.KEYCODE_ENTER, input);
    SystemWindow.add(view, LayoutParams.TYPE_INPUT_METHOD, windows.display.keyboard());
  }

  private LinearLayout addRow() {
    LinearLayout row = new LinearLayout(view.getContext());
    view.addView(row, new LinearLayout.LayoutParams(LayoutParams.MATCH_PARENT, 0, 1));
    return row;
  }

  private static void addKey(LinearLayout row, String label, int code, InputDispatcher input) {
    SystemWindow.addCell(row, label).setOnClickListener(key -> input.press(code));
  }

  private void setTarget(WindowState window) {
    target = window;
    Threads.SYSTEM_UI.post(() -> view.setVisibility(isShown() ? View.VISIBLE : View.GONE));
  }

  private void followFocus() {
    if (isShown() && target != windows.focused()) {
      hide();
    }
  }
}
