package tapgate.phone;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.json.JSONException;
import org.json.JSONObject;
import tapgate.apps.App;
import tapgate.apps.Apps;

/** The control socket of docs/test-phone.md: one JSON object a line, each way. */
final class Control {
  private final Phone phone;

  Control(Phone phone) {
    this.phone = phone;
  }

  void serve(SocketChannel connection) throws IOException {
    BufferedReader requests =
        new BufferedReader(Channels.newReader(connection, StandardCharsets.UTF_8));
    Writer answers = Channels.newWriter(connection, StandardCharsets.UTF_8);
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      answers.write(answer(line) + "\n");
      answers.flush();
    }
  }

  private JSONObject answer(String line) {
    try {
      JSONObject request = new JSONObject(line);
      return switch (request.getString("op")) {
        case "open" -> open(request.getString("app"));
        case "state" -> Threads.onMain(this::state);
        case "command" -> Threads.onMain(() -> command(request));
        default -> throw new IllegalArgumentException("no op " + request.getString("op"));
      };
    } catch (JSONException | RuntimeException failure) {
      return new JSONObject(Map.of("error", failure.toString()));
    }
  }

  private JSONObject open(String label) throws JSONException {
    if (!Apps.ALL.containsKey(label)) {
      throw new IllegalArgumentException("no app " + label + " among " + Apps.ALL.keySet());
    }
    phone.activities.open(Apps.ALL.get(label));
    return new JSONObject().put("app", label);
  }

  private JSONObject state() throws JSONException {
    JSONObject state =
        new JSONObject()
            .put("app", JSONObject.NULL)
            .put("keyboard", phone.keyboard.isShown())
            .put("keyboard_touches", phone.keyboard.touches())
            .put("state", JSONObject.NULL);
    if (phone.activities.current() instanceof App app) {
      state.put("app", Activities.label(app.getClass())).put("state", app.state());
    }
    return state;
  }

  private JSONObject command(JSONObject request) {
    if (!(phone.activities.current() instanceof App app)) {
      throw new IllegalStateException("no app is open");
    }
    JSONObject answer = app.command(request);
    return answer == null ? new JSONObject() : answer;
  }
}
