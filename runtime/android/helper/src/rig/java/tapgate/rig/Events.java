package tapgate.rig;

import android.os.SystemClock;

/** Turns the rig's changes into accessibility events. */
public final class Events {
  /** Android too merges the changes of a moment into one event, though over a longer one. */
  private static final long MERGE_MILLIS = 10;

  private Events() {}

  public static void deliverTo(Runnable listener) {
    long version = Control.version();
    new Thread(() -> watch(version, listener), "events").start();
  }

  private static void watch(long since, Runnable listener) {
    long seen = since;
    while (true) {
      String request = "{\"op\":\"changed\",\"since\":" + seen + ",\"timeout\":1}";
      long version = Control.ask(request).number("version");
      if (version != seen) {
        seen = version;
        listener.run();
        SystemClock.sleep(MERGE_MILLIS);
      }
    }
  }
}
