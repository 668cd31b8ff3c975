package tapgate.apps;

import android.os.Handler;
import android.os.Looper;
import android.view.View;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/** Content that changes with no event: once after a delay, or in steps as a page loads. */
public final class Silent extends App {
  private static final int REFRESH_MS = 1500;
  private static final int STEP_MS = 80;
  private static final int STEPS = 6;

  private final Handler main = new Handler(Looper.getMainLooper());

  /** By the wall clock, which a client shares. */
  private final List<Long> changedAt = new ArrayList<>();

  private SilentView rows;

  @Override
  View content() {
    rows = new SilentView(this, List.of("Refresh", "Search"), this::tapped);
    return stack(rows.view);
  }

  private void tapped(String button) {
    press(button);
    if (button.equals("Refresh")) {
      main.postDelayed(() -> show(List.of("Up to date")), REFRESH_MS);
    } else {
      load(1);
    }
  }

  private void load(int step) {
    List<String> lines = new ArrayList<>();
    for (int number = 1; number <= step; number++) {
      lines.add("Result " + number);
    }
    if (step < STEPS) {
      main.postDelayed(() -> load(step + 1), STEP_MS);
    } else {
      lines.add("No more results");
    }
    show(lines);
  }

  private void show(List<String> lines) {
    rows.show(lines);
    changedAt.add(System.currentTimeMillis());
  }

  /** Shows {@code text} after {@code after_ms}. */
  @Override
  public JSONObject command(JSONObject request) {
    main.postDelayed(() -> show(List.of(request.optString("text"))), request.optLong("after_ms"));
    return json();
  }

  @Override
  public JSONObject state() {
    return stateWith("changed_at_ms", changedAt);
  }
}
