package tapgate.rig;

import android.graphics.Rect;
import java.util.ArrayList;
import java.util.List;

/** One node of a dump. Not changed once parsed. */
public final class Element {
  public final List<Element> children = new ArrayList<>();
  public final Rect bounds = new Rect();
  public String className = "";
  public String packageName = "";
  public String id = "";
  public String text = "";
  public String description = "";
  public String hint = "";
  public int drawingOrder;
  public boolean visible = true;
  public boolean checkable;
  public boolean checked;
  public boolean clickable;
  public boolean longClickable;
  public boolean enabled;
  public boolean focusable;
  public boolean focused;
  public boolean scrollable;
  public boolean selected;
  public boolean password;

  /** A dump does not say; this is the rig's own rule. */
  public boolean editable;

  /** The empty root that the rig gives a status bar or a keyboard. */
  static Element blank(String packageName, Rect bounds) {
    Element element = new Element();
    element.className = "android.widget.FrameLayout";
    element.packageName = packageName;
    element.enabled = true;
    element.bounds.set(bounds);
    return element;
  }

  void set(String attribute, String value) {
    switch (attribute) {
      case "class" -> {
        className = value;
        editable = value.endsWith("EditText") || value.endsWith("AutoCompleteTextView");
      }
      case "package" -> packageName = value;
      case "resource-id" -> id = value;
      case "text" -> text = value;
      case "content-desc" -> description = value;
      case "hint" -> hint = value;
      case "drawing-order" -> drawingOrder = Integer.parseInt(value);
      case "bounds" -> setBounds(value);
      case "visible-to-user" -> visible = "true".equals(value);
      case "checkable" -> checkable = "true".equals(value);
      case "checked" -> checked = "true".equals(value);
      case "clickable" -> clickable = "true".equals(value);
      case "long-clickable" -> longClickable = "true".equals(value);
      case "enabled" -> enabled = "true".equals(value);
      case "focusable" -> focusable = "true".equals(value);
      case "focused" -> focused = "true".equals(value);
      case "scrollable" -> scrollable = "true".equals(value);
      case "selected" -> selected = "true".equals(value);
      case "password" -> password = "true".equals(value);
      default -> {
        // The helper reads no other.
      }
    }
  }

  /** From {@code [left,top][right,bottom]}. */
  private void setBounds(String value) {
    int firstComma = value.indexOf(',');
    int middle = value.indexOf(']');
    int lastComma = value.lastIndexOf(',');
    bounds.left = Integer.parseInt(value, 1, firstComma, 10);
    bounds.top = Integer.parseInt(value, firstComma + 1, middle, 10);
    bounds.right = Integer.parseInt(value, middle + 2, lastComma, 10);
    bounds.bottom = Integer.parseInt(value, lastComma + 1, value.length() - 1, 10);
  }
}
