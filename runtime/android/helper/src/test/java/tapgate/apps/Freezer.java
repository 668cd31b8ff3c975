package tapgate.apps;

import android.view.View;
import android.widget.TextView;
import java.io.File;
import java.time.Duration;
import org.json.JSONObject;

/** An app whose main thread stops on a tap. */
public final class Freezer extends App {
  private Duration longest = Duration.ofSeconds(8);
  private File thaw;
  private TextView status;

  @Override
  View content() {
    status = text("Ready");
    return column(status, button("Export", this::freeze), button("Discard"), button("Finish"));
  }

  private void freeze() {
    try {
      for (long waited = 0;
          waited < longest.toMillis() && (thaw == null || !thaw.exists());
          waited += 50) {
        Thread.sleep(50);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    status.setText("Exported");
  }

  /**
   * Makes a freeze last until {@code thaw_file} exists, so that a test does not race it. No command
   * could end it, since commands run on the frozen thread.
   */
  @Override
  public JSONObject command(JSONObject request) {
    thaw = new File(request.optString("thaw_file"));
    longest = Duration.ofMinutes(2);
    return json();
  }

  @Override
  public JSONObject state() {
    return stateWith("status", status.getText());
  }
}
