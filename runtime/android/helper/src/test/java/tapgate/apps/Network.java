package tapgate.apps;

import android.view.View;
import android.widget.Switch;
import android.widget.TextView;
import org.json.JSONObject;

/** A switch, and labels that are parts of other labels. */
public final class Network extends App {
  private Switch wifi;
  private TextView status;

  @Override
  View content() {
    wifi = new Switch(this);
    wifi.setText("Wi-Fi");
    wifi.setPadding(dp(16), dp(12), dp(16), dp(12));
    status = text("Not connected");
    return column(
        wifi,
        status,
        button("Speaker 12"),
        button("Join the network", () -> status.setText("Connected")));
  }

  @Override
  public JSONObject state() {
    return stateWith("wifi", wifi.isChecked(), "status", status.getText().toString());
  }
}
