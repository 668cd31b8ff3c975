package tapgate.rig;

import java.util.StringJoiner;

/** The rig's {@code input} operation. */
final class Input {
  /** Several times the modelled cost of input, after which the rig would have refused. */
  private static final long REFUSAL_MILLIS = 30;

  private Input() {}

  static void send(Object... arguments) {
    Control.ask(request(arguments));
  }

  /**
   * With modelled costs the rig sleeps through a swipe before it answers, and the helper has
   * already spent that time moving the finger. So this waits only until the swipe is known to be
   * taken.
   */
  static void sendSwipe(int fromX, int fromY, int toX, int toY, long millis) {
    try (Control control = new Control()) {
      control.send(request("swipe", fromX, fromY, toX, toY, millis));
      if (control.answersWithin(REFUSAL_MILLIS)) {
        control.receive();
      } else {
        checkAccepted();
      }
    }
  }

  /** An empty command waits on a hung phone and is refused as any other, but does nothing. */
  private static void checkAccepted() {
    try {
      send("tap");
    } catch (IllegalArgumentException expected) {
      // The rig looked at the arguments, so it takes input.
    }
  }

  private static String request(Object... arguments) {
    StringJoiner request = new StringJoiner(",", "{\"op\":\"input\",\"arguments\":[", "]}");
    for (Object argument : arguments) {
      request.add(argument instanceof String word ? Control.quote(word) : argument.toString());
    }
    return request.toString();
  }
}
