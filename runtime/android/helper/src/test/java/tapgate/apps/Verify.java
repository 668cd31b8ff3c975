package tapgate.apps;

import android.text.InputFilter;
import android.text.InputType;
import android.view.View;
import android.widget.EditText;
import android.widget.LinearLayout;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/** Boxes for a code. Each holds one digit, and then passes the focus on. */
public final class Verify extends App {
  private static final int DIGITS = 6;

  private final List<EditText> boxes = new ArrayList<>();

  @Override
  View content() {
    LinearLayout row = new LinearLayout(this);
    for (int index = 0; index < DIGITS; index++) {
      int next = index + 1;
      EditText box = new EditText(this);
      box.setContentDescription("Digit " + next);
      box.setInputType(InputType.TYPE_CLASS_NUMBER);
      box.setFilters(new InputFilter[] {new InputFilter.LengthFilter(1)});
      box.addTextChangedListener(
          (AfterEdit)
              text -> {
                if (text.length() == 1 && next < DIGITS) {
                  boxes.get(next).requestFocus();
                }
              });
      boxes.add(box);
      row.addView(box, new LinearLayout.LayoutParams(0, WRAP, 1));
    }
    return column(text("Enter the code that we sent"), row, button("Continue"));
  }

  @Override
  public JSONObject state() {
    return stateWith("boxes", boxes.stream().map(box -> box.getText().toString()).toList());
  }
}
