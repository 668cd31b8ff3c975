package tapgate.apps;

import android.graphics.Color;
import android.graphics.Rect;
import android.view.Gravity;
import android.view.View;
import android.widget.AbsListView;
import android.widget.ArrayAdapter;
import android.widget.ListView;
import android.widget.TextView;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/** A long ListView, with a bar and a button that float over its rows. */
public final class Contacts extends App {
  private ListView list;
  private View bar;
  private View add;
  private int flings;

  @Override
  View content() {
    List<String> names = new ArrayList<>();
    for (int number = 1; number <= 120; number++) {
      names.add("Contact " + number);
    }
    list = new ListView(this);
    list.setAdapter(new ArrayAdapter<>(this, android.R.layout.simple_list_item_1, names));
    list.setOnItemClickListener((parent, row, position, id) -> press(names.get(position)));
    list.setOnScrollListener(new FlingCounter());
    // Two rows high, so that one is always wholly under it.
    int barHeight = dp(104);
    list.setPadding(0, 0, 0, barHeight);
    list.setClipToPadding(false);
    bar = placed(button("Call in progress"), FILL, barHeight, Gravity.BOTTOM);
    bar.setBackgroundColor(Color.LTGRAY);
    add = placed(button("Add"), dp(120), dp(104), Gravity.CENTER);
    return stack(list, bar, add);
  }

  @Override
  public JSONObject state() {
    List<CharSequence> underBar = new ArrayList<>();
    List<CharSequence> middleUnderButton = new ArrayList<>();
    for (int index = 0; index < list.getChildCount(); index++) {
      TextView row = (TextView) list.getChildAt(index);
      Rect place = bounds(row);
      if (place.top >= bounds(bar).top) {
        underBar.add(row.getText());
      }
      if (bounds(add).contains(place.centerX(), place.centerY())) {
        middleUnderButton.add(row.getText());
      }
    }
    return stateWith(
        "first",
        list.getFirstVisiblePosition() + 1,
        "flings",
        flings,
        "under_bar",
        underBar,
        "middle_under_button",
        middleUnderButton);
  }

  private final class FlingCounter implements AbsListView.OnScrollListener {
    @Override
    public void onScrollStateChanged(AbsListView view, int state) {
      if (state == SCROLL_STATE_FLING) {
        flings++;
      }
    }

    @Override
    public void onScroll(AbsListView view, int first, int shown, int total) {}
  }
}
