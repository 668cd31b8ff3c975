package tapgate.judge;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import maestro.TreeNode;

/** Turns the helper's tree into one with the attributes of Maestro's Android driver. */
final class Trees {
  private static final Map<String, Integer> STATES =
      Map.of(
          "checked",
          0x2,
          "clickable",
          0x4,
          "enabled",
          0x10,
          "focused",
          0x40,
          "scrollable",
          0x80,
          "selected",
          0x100);
  private static final int SHOWS_HINT = 0x800;
  private static final int HAS_ERROR = 0x40000;

  private Trees() {}

  static TreeNode read(ByteBuffer reply) {
    reply.position(reply.position() + Long.BYTES + Helper.DISPLAY_LENGTH);
    var table = strings(reply);
    var roots = new ArrayList<TreeNode>();
    for (var windows = reply.getInt(); windows > 0; windows--) {
      var isActive = (reply.getShort() & 1) != 0;
      // Past its bounds, its package and its title.
      reply.position(reply.position() + 24);
      var nodes = new ArrayList<TreeNode>();
      for (var count = reply.getInt(); count > 0; count--) {
        var parent = reply.getInt();
        nodes.add(node(attributes(reply, table), new ArrayList<>()));
        if (parent >= 0) {
          nodes.get(parent).getChildren().add(nodes.getLast());
        } else {
          roots.add(isActive ? 0 : roots.size(), nodes.getLast());
        }
      }
    }
    // Past the app that is frozen.
    reply.get();
    Helper.string(reply);
    for (var toast : strings(reply)) {
      var attributes =
          Map.of(
              "text",
              toast,
              "class",
              "android.widget.Toast",
              "ignoreBoundsFiltering",
              "true",
              "bounds",
              "[0,0][0,0]",
              "clickable",
              "false");
      roots.add(node(attributes, List.of()));
    }
    // The XML's document and its outer element are nodes too.
    var outer = node(Map.of("ignoreBoundsFiltering", "false"), roots);
    return new TreeNode(new HashMap<>(), List.of(outer), null, null, null, null, null);
  }

  private static Map<String, String> attributes(ByteBuffer reply, List<String> table) {
    var attributes = new HashMap<String, String>();
    var flags = reply.getInt();
    STATES.forEach((name, bit) -> attributes.put(name, String.valueOf((flags & bit) != 0)));
    attributes.put(
        "bounds",
        "["
            + reply.getInt()
            + ","
            + reply.getInt()
            + "]["
            + reply.getInt()
            + ","
            + reply.getInt()
            + "]");
    // Maestro does not know the drawing order.
    reply.getInt();
    for (var name : List.of("class", "resource-id", "text", "accessibilityText", "hintText")) {
      attributes.put(name, table.get(reply.getInt()));
    }
    if ((flags & SHOWS_HINT) != 0) {
      attributes.put("text", "");
    }
    // The state comes first, and Maestro does not read it.
    attributes.put("error", (flags & HAS_ERROR) == 0 ? "" : table.get((int) reply.getLong()));
    attributes.put("important-for-accessibility", "true");
    attributes.put("ignoreBoundsFiltering", "false");
    return attributes;
  }

  private static TreeNode node(Map<String, String> attributes, List<TreeNode> children) {
    var states = List.of("clickable", "enabled", "focused", "checked", "selected").stream();
    var is = states.map(name -> Boolean.valueOf(attributes.get(name))).toList();
    return new TreeNode(
        new HashMap<>(attributes), children, is.get(0), is.get(1), is.get(2), is.get(3), is.get(4));
  }

  private static List<String> strings(ByteBuffer reply) {
    return IntStream.range(0, reply.getInt()).mapToObj(_ -> Helper.string(reply)).toList();
  }
}
