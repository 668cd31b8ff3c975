package tapgate.apps;

import android.app.Activity;
import android.os.Bundle;
import android.view.View;
import android.view.ViewGroup;
import android.widget.Button;
import android.widget.LinearLayout;
import android.widget.TextView;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** An app of the test phone: one activity, built in code from the framework's widgets. */
public abstract class App extends Activity {
  static final int FILL = ViewGroup.LayoutParams.MATCH_PARENT;
  static final int WRAP = ViewGroup.LayoutParams.WRAP_CONTENT;

  /** The names of the controls that fired, in order. */
  private final JSONArray pressed = new JSONArray();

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

  final void press(String name) {
    pressed.put(name);
  }

  /** The controls that fired, with the given names and values. */
  final JSONObject stateWith(Object... namesAndValues) {
    JSONObject state = json(namesAndValues);
    try {
      return state.put("pressed", new JSONArray(pressed.toString()));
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
    button.setOnClickListener(
        view -> {
          press(label);
          effect.run();
        });
    return button;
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
