package tapgate.rig;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** A parsed dump. The JDK's XML parsers take longer to warm up than a whole benchmark lasts. */
public final class Dump {
  public final List<Element> roots;

  /** The largest root, which the rig takes for the app's window. */
  public final Element app;

  /** The editable node with focus, or null. */
  public Element field;

  /** The display under this dump, once the rig has said. */
  volatile Phone.Panel panel;

  private final String xml;
  private int at;

  Dump(String xml) {
    this.xml = xml;
    roots = parse().children;
    Element largest = null;
    for (Element root : roots) {
      if (largest == null || area(root) > area(largest)) {
        largest = root;
      }
    }
    app = largest;
  }

  private static long area(Element element) {
    return (long) element.bounds.width() * element.bounds.height();
  }

  private Element parse() {
    Deque<Element> open = new ArrayDeque<>();
    open.push(new Element());
    for (at = xml.indexOf('<'); at >= 0; at = xml.indexOf('<', at + 1)) {
      if (xml.startsWith("</node", at)) {
        open.pop();
      } else if (xml.startsWith("<node", at)) {
        Element element = parseAttributes();
        open.element().children.add(element);
        if (field == null && element.editable && element.focused) {
          field = element;
        }
        if (xml.charAt(at) == '>') {
          open.push(element);
        }
      }
    }
    return open.getLast();
  }

  /** Stops at the slash or the bracket that ends the tag. */
  private Element parseAttributes() {
    Element element = new Element();
    at += "<node".length();
    while (true) {
      while (xml.charAt(at) <= ' ') {
        at++;
      }
      if (xml.charAt(at) == '/' || xml.charAt(at) == '>') {
        return element;
      }
      int equals = xml.indexOf('=', at);
      int end = xml.indexOf(xml.charAt(equals + 1), equals + 2);
      element.set(xml.substring(at, equals), unescape(xml.substring(equals + 2, end)));
      at = end + 1;
    }
  }

  private static String unescape(String value) {
    int entity = value.indexOf('&');
    if (entity < 0) {
      return value;
    }
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (; entity >= 0; entity = value.indexOf('&', done)) {
      int end = value.indexOf(';', entity);
      text.append(value, done, entity).appendCodePoint(character(value.substring(entity + 1, end)));
      done = end + 1;
    }
    return text.append(value, done, value.length()).toString();
  }

  private static int character(String entity) {
    return switch (entity) {
      case "amp" -> '&';
      case "lt" -> '<';
      case "gt" -> '>';
      case "quot" -> '"';
      case "apos" -> '\'';
      default ->
          entity.startsWith("#x")
              ? Integer.parseInt(entity.substring(2), 16)
              : Integer.parseInt(entity.substring(1));
    };
  }
}
