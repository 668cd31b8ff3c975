package tapgate.apps;

import android.view.Gravity;
import android.view.View;
import android.widget.HorizontalScrollView;
import android.widget.LinearLayout;
import android.widget.ScrollView;
import java.util.List;
import org.json.JSONObject;

/** A ScrollView under a floating button, and a strip that scrolls sideways. */
public final class Recipes extends App {
  private static final List<String> CUISINES =
      List.of(
          "Basque",
          "Cajun",
          "Danish",
          "Ethiopian",
          "French",
          "Greek",
          "Hungarian",
          "Indian",
          "Japanese",
          "Korean",
          "Lebanese",
          "Mexican",
          "Nepalese",
          "Omani",
          "Peruvian",
          "Quebec");

  private HorizontalScrollView strip;
  private ScrollView page;

  @Override
  View content() {
    LinearLayout chips = new LinearLayout(this);
    CUISINES.forEach(cuisine -> chips.addView(button(cuisine)));
    strip = new HorizontalScrollView(this);
    strip.addView(chips);
    LinearLayout recipes = column();
    for (int number = 1; number <= 60; number++) {
      recipes.addView(button("Recipe " + number));
    }
    page = new ScrollView(this);
    page.addView(recipes);
    // Where a swipe up the middle of the page would start, and over the middle of the last rows.
    View floating =
        placed(button("Surprise me"), dp(160), dp(160), Gravity.BOTTOM | Gravity.CENTER_HORIZONTAL);
    return column(strip, stack(page, floating));
  }

  @Override
  public JSONObject state() {
    return stateWith(
        "strip", strip.getScrollX(), "page", page.getScrollY(), "page_height", page.getHeight());
  }
}
