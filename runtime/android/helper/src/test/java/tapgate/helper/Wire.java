package tapgate.helper;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The host's side of docs/helper-protocol.md, written apart from the helper's. */
final class Wire {
  private Wire() {}

  /** The Java type of each field chooses its encoding; arrays are spliced in. */
  static byte[] request(int id, int operation, Object... fields) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    put(body, new Object[] {id, (byte) operation, fields});
    return ByteBuffer.allocate(4 + body.size()).putInt(body.size()).put(body.toByteArray()).array();
  }

  private static void put(ByteArrayOutputStream body, Object field) {
    switch (field) {
      case Boolean value -> body.write(value ? 1 : 0);
      case Byte value -> body.write(value);
      case Integer value -> body.writeBytes(ByteBuffer.allocate(4).putInt(value).array());
      case Float value -> body.writeBytes(ByteBuffer.allocate(4).putFloat(value).array());
      case Long value -> body.writeBytes(ByteBuffer.allocate(8).putLong(value).array());
      case String value -> {
        byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
        put(body, bytes.length);
        body.writeBytes(bytes);
      }
      case List<?> values -> put(body, new Object[] {values.size(), values.toArray()});
      case Object[] values -> List.of(values).forEach(value -> put(body, value));
      default -> throw new IllegalArgumentException(field.getClass().getName());
    }
  }

  /** Each further pair of numbers is a finger's place. */
  static Object[] motion(int atMillis, int action, int... places) {
    List<Object[]> pointers = new ArrayList<>();
    for (int finger = 0; finger < places.length / 2; finger++) {
      pointers.add(new Object[] {(byte) finger, places[2 * finger], places[2 * finger + 1]});
    }
    return new Object[] {atMillis, action, pointers};
  }

  static Object[] key(int action, int code, int metaState) {
    return new Object[] {0, (byte) action, code, 0, metaState, 0};
  }

  record Display(int width, int height, int rotation, boolean awake, boolean locked) {}

  record Range(float min, float max, float value, boolean whole) {}

  record Node(
      int parent,
      int flags,
      List<Integer> bounds,
      int drawingOrder,
      String className,
      String id,
      String text,
      String description,
      String hint,
      String state,
      String error,
      Range range) {
    boolean is(int flag) {
      return (flags & flag) != 0;
    }
  }

  record Window(
      int type,
      boolean active,
      List<Integer> bounds,
      String packageName,
      String title,
      List<Node> nodes) {}

  /** {@code frozen} is null unless an app is. */
  record Tree(
      long counter, Display display, List<Window> windows, String frozen, List<String> toasts) {
    List<Node> nodes() {
      return windows.stream().flatMap(window -> window.nodes.stream()).toList();
    }

    /** The node whose text, hint or description starts so: old levels add "ON" to a switch's. */
    Optional<Node> find(String label) {
      return nodes().stream()
          .filter(node ->
              Stream.of(node.text, node.hint, node.description)
                  .anyMatch(words -> words.startsWith(label)))
          .findFirst();
    }

    boolean has(String label) {
      return find(label).isPresent();
    }
  }

  record Field(int flags, String text, int selectionStart, int selectionEnd) {}

  record Picture(int width, int height, byte[] jpeg) {}

  /** A whole reply frame, read from its body onwards. */
  static final class Answer {
    final byte[] frame;
    final int id;
    final int status;
    final ByteBuffer body;

    Answer(byte[] frame) {
      this.frame = frame;
      body = ByteBuffer.wrap(frame);
      if (body.getInt() != body.remaining()) {
        throw new AssertionError("the frame's length is wrong");
      }
      id = body.getInt();
      status = body.get();
    }

    boolean bool() {
      return body.get() != 0;
    }

    String string() {
      return new String(bytes(), StandardCharsets.UTF_8);
    }

    List<String> strings() {
      return list(this::string);
    }

    Display display() {
      return new Display(body.getInt(), body.getInt(), body.get(), bool(), bool());
    }

    Tree tree() {
      long counter = body.getLong();
      Display display = display();
      List<String> table = strings();
      Supplier<String> text = () -> table.get(body.getInt());
      Supplier<Node> node = () -> node(text);
      List<Window> windows =
          list(() -> new Window(body.get(), bool(), rect(), text.get(), text.get(), list(node)));
      boolean isFrozen = bool();
      String frozen = string();
      return new Tree(counter, display, windows, isFrozen ? frozen : null, strings());
    }

    private Node node(Supplier<String> text) {
      int parent = body.getInt();
      int flags = body.getInt();
      Supplier<String> rare = (flags & 1 << 18) == 0 ? () -> "" : text;
      return new Node(
          parent,
          flags,
          rect(),
          body.getInt(),
          text.get(),
          text.get(),
          text.get(),
          text.get(),
          text.get(),
          rare.get(),
          rare.get(),
          (flags & 1 << 19) == 0
              ? null
              : new Range(body.getFloat(), body.getFloat(), body.getFloat(), bool()));
    }

    /** Null if none was found. */
    Field field() {
      bool();
      return bool() ? new Field(body.getShort(), string(), body.getInt(), body.getInt()) : null;
    }

    Picture picture() {
      display();
      return new Picture(body.getInt(), body.getInt(), bytes());
    }

    private byte[] bytes() {
      byte[] bytes = new byte[body.getInt()];
      body.get(bytes);
      return bytes;
    }

    private List<Integer> rect() {
      return List.of(body.getInt(), body.getInt(), body.getInt(), body.getInt());
    }

    private <T> List<T> list(Supplier<T> item) {
      List<T> items = new ArrayList<>();
      for (int left = body.getInt(); left > 0; left--) {
        items.add(item.get());
      }
      return items;
    }
  }
}
