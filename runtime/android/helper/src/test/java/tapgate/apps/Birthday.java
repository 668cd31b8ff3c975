package tapgate.apps;

import android.view.View;
import android.widget.DatePicker;
import java.time.LocalDate;
import org.json.JSONObject;

/** A date picker of three wheels. */
public final class Birthday extends App {
  private LocalDate date = LocalDate.of(1990, 3, 10);

  @Override
  @SuppressWarnings("deprecation") // Wheels have no other way to leave the calendar out.
  View content() {
    // The mode can be chosen only by a style, and this one has wheels.
    DatePicker picker = new DatePicker(this, null, 0, android.R.style.Widget_DatePicker);
    picker.setCalendarViewShown(false);
    picker.init(
        date.getYear(),
        date.getMonthValue() - 1,
        date.getDayOfMonth(),
        (view, year, month, day) -> date = LocalDate.of(year, month + 1, day));
    return column(picker, button("Done"));
  }

  @Override
  public JSONObject state() {
    return stateWith("date", date.toString());
  }
}
