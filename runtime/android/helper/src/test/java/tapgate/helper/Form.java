package tapgate.helper;

import android.app.Activity;
import android.graphics.Color;
import android.os.Bundle;
import android.text.InputType;
import android.view.View;
import android.widget.EditText;
import android.widget.LinearLayout;
import android.widget.Switch;
import android.widget.TextView;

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
}
