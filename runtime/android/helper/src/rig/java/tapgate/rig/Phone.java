package tapgate.rig;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * What the rig's phone shows. Every answer is checked with the rig; only work on it is saved.
 *
 * <p>The rig's {@code state} parses the whole capture in Python and its {@code tree} with {@code
 * windows} serialises it again. Android's own cost is modelled apart, so both are avoided.
 */
public final class Phone {
  /** Enough for a test that goes back and forth between a few screens. */
  private static final int DUMPS_KEPT = 8;

  private static final Deque<Parsed> PARSED = new ArrayDeque<>();
  private static volatile Sighting latest = new Sighting(-1, null, null);

  private Phone() {}

  /** A display's size as turned now. */
  public record Panel(int width, int height, int rotation) {}

  private record Parsed(ByteBuffer answer, Dump dump) {}

  /** What was seen at this version or later; so, if the version is the same now, what is there. */
  private record Sighting(long version, Dump dump, Panel panel) {}

  public static int apiLevel() {
    return (int) state().number("api");
  }

  public static String foregroundPackage() {
    return state().string("package");
  }

  public static boolean showsKeyboard() {
    return state().isTrue("keyboard");
  }

  public static boolean setText(String text) {
    return Control.ask("{\"op\":\"set_text\",\"text\":" + Control.quote(text) + "}").isTrue("done");
  }

  /** Pays the modelled cost of one tree. Null if there is no root. */
  public static Dump dump() {
    long version = Control.version();
    Dump dump = parse(Control.ask("{\"op\":\"tree\"}"));
    latest = new Sighting(version, dump, dump == null ? null : dump.panel);
    return dump;
  }

  public static Panel panel() {
    Sighting seen = latest;
    if (seen.panel != null && seen.version == Control.version()) {
      return seen.panel;
    }
    Answer state = state();
    int[] size = state.pair("size");
    Panel panel = new Panel(size[0], size[1], (int) state.number("rotation"));
    long version = state.number("version");
    if (seen.dump != null && seen.version == version) {
      // The rig's display is a property of the capture on show.
      seen.dump.panel = panel;
    }
    latest = new Sighting(version, null, panel);
    return panel;
  }

  private static Answer state() {
    return Control.ask("{\"op\":\"state\"}");
  }

  /** The same bytes give the same nodes, so they are not parsed twice. */
  private static synchronized Dump parse(Answer answer) {
    ByteBuffer bytes = answer.bytes();
    for (Parsed parsed : PARSED) {
      if (parsed.answer.equals(bytes)) {
        return parsed.dump;
      }
    }
    String xml = answer.string("xml");
    if (xml == null) {
      return null;
    }
    Dump dump = new Dump(xml);
    PARSED.addFirst(new Parsed(ByteBuffer.wrap(Arrays.copyOf(bytes.array(), bytes.limit())), dump));
    if (PARSED.size() > DUMPS_KEPT) {
      PARSED.removeLast();
    }
    return dump;
  }
}
