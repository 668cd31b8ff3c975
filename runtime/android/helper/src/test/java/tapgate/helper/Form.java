package tapgate.helper;

import android.app.Activity;
import android.graphics.Color;
import android.graphics.Rect;
import android.os.Bundle;
import android.text.InputType;
import android.view.Gravity;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.PopupWindow;
import android.widget.Switch;
import android.widget.TextView;
import android.widget.Toast;
import java.util.stream.IntStream;

/** A screen of real widgets, in rows of a fixed height so that fonts cannot move them. */
public final class Form extends Activity {
  static final int ROW_HEIGHT = 60;

  LinearLayout rows;
  TextView title;
  Switch wifi;
  EditText search;
  EditText password;

  @Override
  protected void onCreate(Bundle state) {
    setTheme(android.R.style.Theme_Material_Light_NoActionBar);
    super.onCreate(state);
    rows = new LinearLayout(this);
    rows.setOrientation(LinearLayout.VERTICAL);
    rows.setBackgroundColor(Color.WHITE);
    // From API 35 a window lies under the bars.
    rows.setFitsSystemWindows(true);
    // Takes the first focus, which before API 28 would go to a field.
    rows.setFocusableInTouchMode(true);
    title = add(new TextView(this));
    title.setId(android.R.id.title);
    title.setText("Sign in");
    title.setBackgroundColor(Color.RED);
    wifi = add(new Switch(this));
    wifi.setText("Wi-Fi");
    search = add(new EditText(this));
    search.setHint("Search");
    password = add(new EditText(this));
    password.setHint("Password");
    password.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD);
    setContentView(rows);
  }

  <V extends View> V add(V view) {
    rows.addView(
        view, new LinearLayout.LayoutParams(LinearLayout.LayoutParams.MATCH_PARENT, ROW_HEIGHT));
    return view;
  }

  void toast(String text) {
    Toast.makeText(this, text, Toast.LENGTH_SHORT).show();
  }

  /** Drops down from the title, and takes the focus and every touch, as a menu does. */
  PopupWindow popup(String text) {
    TextView content = new TextView(this);
    content.setText(text);
    PopupWindow popup = new PopupWindow(content, 100, 50, /* focusable= */ true);
    popup.showAsDropDown(title);
    return popup;
  }

  /** A window that leaves the focus, and the touches outside it, to the form. */
  void addWindow(View content, String name, Rect frame, int... moreFlags) {
    LayoutParams place = new LayoutParams(LayoutParams.TYPE_APPLICATION_PANEL);
    place.flags =
        LayoutParams.FLAG_NOT_FOCUSABLE
            | LayoutParams.FLAG_LAYOUT_NO_LIMITS
            | IntStream.of(moreFlags).sum();
    place.token = rows.getWindowToken();
    place.accessibilityTitle = name;
    place.gravity = Gravity.TOP | Gravity.LEFT;
    place.x = frame.left;
    place.y = frame.top;
    place.width = frame.width();
    place.height = frame.height();
    getWindowManager().addView(content, place);
  }
}
