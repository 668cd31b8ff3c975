package tapgate.apps;

import android.view.View;
import android.widget.ArrayAdapter;
import android.widget.Spinner;
import java.util.List;
import java.util.stream.IntStream;
import org.json.JSONObject;

/** Two spinners. One has more options than its list can show at once. */
public final class Rooms extends App {
  private Spinner seating;
  private Spinner room;

  @Override
  View content() {
    seating = spinner(List.of("Theatre", "Classroom", "Banquet"));
    room = spinner(IntStream.rangeClosed(1, 40).mapToObj(number -> "Room " + number).toList());
    return column(text("Seating"), seating, text("Place"), room, button("Reserve"));
  }

  private Spinner spinner(List<String> options) {
    ArrayAdapter<String> adapter =
        new ArrayAdapter<>(this, android.R.layout.simple_spinner_item, options);
    adapter.setDropDownViewResource(android.R.layout.simple_spinner_dropdown_item);
    Spinner spinner = new Spinner(this);
    spinner.setAdapter(adapter);
    spinner.setMinimumHeight(dp(48));
    return spinner;
  }

  @Override
  public JSONObject state() {
    return stateWith("seating", seating.getSelectedItem(), "room", room.getSelectedItem());
  }
}
