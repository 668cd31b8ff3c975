package tapgate.apps;

import android.view.View;
import android.widget.DatePicker;
import java.time.LocalDate;
import org.json.JSONObject;

/** A date picker that shows a month. Its days are virtual nodes, on the pages of a pager. */
public final class Calendar extends App {
  private LocalDate date = LocalDate.of(2024, 3, 10);

  @Override
  View content() {
    DatePicker picker = new DatePicker(this);
    picker.init(
        date.getYear(),
        date.getMonthValue() - 1,
        date.getDayOfMonth(),
        (view, year, month, day) -> date = LocalDate.of(year, month + 1, day));
    return column(picker);
  }

  @Override
  public JSONObject state() {
    return stateWith("date", date.toString());
  }
}
