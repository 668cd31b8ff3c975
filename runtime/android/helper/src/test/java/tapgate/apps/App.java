package tapgate.apps;

import android.app.Activity;
import android.graphics.Rect;
import android.os.Bundle;
import android.view.MotionEvent;
import android.view.View;
import android.view.ViewGroup;
import android.widget.Button;
import android.widget.FrameLayout;
import android.widget.LinearLayout;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** An app of the test phone: one activity, built in code from the framework's widgets. */
public abstract class App extends Activity {
  static final int FILL = ViewGroup.LayoutParams.MATCH_PARENT;
  static final int WRAP = ViewGroup.LayoutParams.WRAP_CONTENT;

  /** The names of the controls that fired, in order. */
  private final List<String> pressed = new ArrayList<>();

  private int touches;

  protected App() {}

  /** What the app itself knows to have happened. Called on the main thread. */
  public abstract JSONObject state();

  /** Sets the app up for a test. Called on the main thread. */
  public JSONObject command(JSONObject request) {
    throw new IllegalArgumentException(getClass().getSimpleName() + " takes no commands");
  }

  abstract View content();

  @Override
  protected void onCreate(Bundle saved) {
    setTheme(android.R.style.Theme_Material_Light_NoActionBar);
    super.onCreate(saved);
    View content = content();
    // From API 35 a window lies under the bars and the keyboard unless it asks not to.
    content.setFitsSystemWindows(true);
    setContentView(content);
  }

  @Override
  public boolean dispatchTouchEvent(MotionEvent event) {
    if (event.getActionMasked() == MotionEvent.ACTION_DOWN) {
      touches++;
    }
    return super.dispatchTouchEvent(event);
  }

  final void press(String name) {
    pressed.add(name);
  }

  /** The given names and values, what was pressed, and how often the main window was touched. */
  final JSONObject stateWith(Object... namesAndValues) {
    JSONObject state = json(namesAndValues);
    try {
      return state.put("pressed", new JSONArray(pressed)).put("touches", touches);
    } catch (JSONException e) {
      throw new IllegalStateException(e);
    }
  }

  static JSONObject json(Object... namesAndValues) {
    JSONObject object = new JSONObject();
    try {
      for (int index = 0; index < namesAndValues.length; index += 2) {
        object.put((String) namesAndValues[index], JSONObject.wrap(namesAndValues[index + 1]));
      }
    } catch (JSONException e) {
      throw new IllegalArgumentException(e);
    }
    return object;
  }

  final int dp(float amount) {
    return Math.round(amount * getResources().getDisplayMetrics().density);
  }

  final TextView text(CharSequence words) {
    TextView view = new TextView(this);
    view.setText(words);
    view.setPadding(dp(16), dp(8), dp(16), dp(8));
    return view;
  }

  final Button button(String label) {
    return button(label, () -> {});
  }

  final Button button(String label, Runnable effect) {
    Button button = new Button(this);
    button.setAllCaps(false);
    button.setText(label);
    button.setOnClickListener(view -> {
      press(label);
      effect.run();
    });
    return button;
  }

  /** The whole of a view, whatever clips or covers it. */
  static Rect bounds(View view) {
    int[] corner = new int[2];
    view.getLocationOnScreen(corner);
    return new Rect(
        corner[0], corner[1], corner[0] + view.getWidth(), corner[1] + view.getHeight());
  }

  final FrameLayout stack(View... children) {
    FrameLayout stack = new FrameLayout(this);
    for (View child : children) {
      stack.addView(child);
    }
    return stack;
  }

  /** Gives a view its place in a {@link #stack}. */
  static <V extends View> V placed(V view, int width, int height, int gravity) {
    view.setLayoutParams(new FrameLayout.LayoutParams(width, height, gravity));
    return view;
  }

  final LinearLayout column(View... children) {
    LinearLayout column = new LinearLayout(this);
    column.setOrientation(LinearLayout.VERTICAL);
    for (View child : children) {
      column.addView(child);
    }
    return column;
  }
}
