package tapgate.apps;

import android.view.View;
import android.widget.LinearLayout;
import android.widget.RatingBar;
import android.widget.SeekBar;
import java.util.HashMap;
import java.util.Map;
import org.json.JSONObject;

/** Sliders. Like most apps, it acts only on the changes that Android marks as the user's. */
public final class Sound extends App {
  private final Map<String, Number> chosen = new HashMap<>();

  @Override
  View content() {
    SeekBar locked = slider("Alarm", 10, 5);
    locked.setEnabled(false);
    RatingBar rating = new RatingBar(this);
    rating.setNumStars(5);
    rating.setStepSize(1);
    rating.setContentDescription("Rating");
    rating.setLayoutParams(new LinearLayout.LayoutParams(WRAP, WRAP));
    rating.setOnRatingBarChangeListener(
        (bar, stars, fromUser) -> choose("Rating", stars, fromUser));
    return column(slider("Volume", 15, 3), slider("Balance", 200, 20), locked, rating);
  }

  private SeekBar slider(String name, int most, int value) {
    SeekBar slider = new SeekBar(this);
    slider.setContentDescription(name);
    slider.setMax(most);
    slider.setProgress(value);
    slider.setPadding(dp(24), dp(16), dp(24), dp(16));
    slider.setOnSeekBarChangeListener(
        new SeekBar.OnSeekBarChangeListener() {
          @Override
          public void onProgressChanged(SeekBar bar, int progress, boolean fromUser) {
            choose(name, progress, fromUser);
          }

          @Override
          public void onStartTrackingTouch(SeekBar bar) {}

          @Override
          public void onStopTrackingTouch(SeekBar bar) {}
        });
    return slider;
  }

  private void choose(String name, Number value, boolean fromUser) {
    if (fromUser) {
      chosen.put(name, value);
    }
  }

  @Override
  public JSONObject state() {
    return stateWith("chosen", chosen);
  }
}
