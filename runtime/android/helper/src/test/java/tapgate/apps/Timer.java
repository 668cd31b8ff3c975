package tapgate.apps;

import android.view.Gravity;
import android.view.View;
import android.view.ViewGroup;
import android.widget.LinearLayout;
import android.widget.NumberPicker;
import org.json.JSONObject;

/** A picker of numbers and one of words. It knows only what their listeners were told. */
public final class Timer extends App {
  private static final String[] TONES = {"Bell", "Chime", "Drum", "Flute", "Gong", "Harp"};

  private int minutes = 5;
  private String tone = TONES[0];

  @Override
  View content() {
    NumberPicker numbers = new NumberPicker(this);
    numbers.setMaxValue(59);
    numbers.setValue(minutes);
    numbers.setOnValueChangedListener((picker, before, after) -> minutes = after);
    NumberPicker words = new NumberPicker(this);
    words.setMaxValue(TONES.length - 1);
    words.setDisplayedValues(TONES);
    words.setWrapSelectorWheel(false);
    // As many apps do, to keep the keyboard away: this one cannot be typed into.
    words.setDescendantFocusability(ViewGroup.FOCUS_BLOCK_DESCENDANTS);
    words.setOnValueChangedListener((picker, before, after) -> tone = TONES[after]);
    LinearLayout pickers = new LinearLayout(this);
    pickers.setGravity(Gravity.CENTER);
    pickers.addView(numbers);
    pickers.addView(words);
    return column(pickers, button("Start"));
  }

  @Override
  public JSONObject state() {
    return stateWith("minutes", minutes, "tone", tone);
  }
}
