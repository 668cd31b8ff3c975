package android.view.accessibility;

import android.graphics.Rect;
import android.os.Build;
import android.os.Bundle;
import java.util.List;
import tapgate.rig.Element;
import tapgate.rig.NodeCache;
import tapgate.rig.Phone;

public final class AccessibilityNodeInfo {
  public static final int FOCUS_INPUT = 1;
  public static final int ACTION_SCROLL_FORWARD = 0x1000;
  public static final int ACTION_SCROLL_BACKWARD = 0x2000;
  public static final int ACTION_SET_SELECTION = 0x20000;
  public static final int ACTION_SET_TEXT = 0x200000;
  public static final int MOVEMENT_GRANULARITY_CHARACTER = 1;
  public static final String ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE =
      "ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE";
  public static final String ACTION_ARGUMENT_SELECTION_START_INT =
      "ACTION_ARGUMENT_SELECTION_START_INT";
  public static final String ACTION_ARGUMENT_SELECTION_END_INT =
      "ACTION_ARGUMENT_SELECTION_END_INT";
  public static final String ACTION_ARGUMENT_PROGRESS_VALUE = "progress";
  public static final String EXTRA_DATA_TEXT_CHARACTER_LOCATION_KEY = "locations";
  public static final String EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_START_INDEX = "start";
  public static final String EXTRA_DATA_TEXT_CHARACTER_LOCATION_ARG_LENGTH = "length";

  public record AccessibilityAction(int getId) {
    public static final AccessibilityAction ACTION_SET_PROGRESS =
        new AccessibilityAction(0x0102003d);
  }

  public record RangeInfo(int getType, float getMin, float getMax, float getCurrent) {
    public static final int RANGE_TYPE_INT = 0;
  }

  private NodeCache.Entry unread;
  private Element element;

  public AccessibilityNodeInfo(Element element) {
    this.element = element;
  }

  /** The active window's root. Asking only for its package does not cost a whole tree. */
  public AccessibilityNodeInfo(NodeCache.Entry unread) {
    this.unread = unread;
  }

  public CharSequence getPackageName() {
    return element == null ? Phone.foregroundPackage() : element.packageName;
  }

  public int getChildCount() {
    return element().children.size();
  }

  public AccessibilityNodeInfo getChild(int index) {
    return new AccessibilityNodeInfo(element().children.get(index));
  }

  public void getBoundsInScreen(Rect bounds) {
    bounds.set(element().bounds);
  }

  /** The rig's cursor can be neither read nor placed: new text leaves it at the end. */
  public boolean performAction(int action, Bundle arguments) {
    return action == ACTION_SET_TEXT
        && Phone.setText(arguments.get(ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE).toString());
  }

  public int getTextSelectionStart() {
    return -1;
  }

  public int getTextSelectionEnd() {
    return -1;
  }

  public int getMovementGranularities() {
    return element().text.isEmpty() || showsHint() ? 0 : MOVEMENT_GRANULARITY_CHARACTER;
  }

  public int getInputType() {
    return element().editable ? 1 : 0;
  }

  public CharSequence getHintText() {
    Build.requireLevel(26);
    return element().hint;
  }

  public boolean isShowingHintText() {
    Build.requireLevel(26);
    return showsHint();
  }

  public CharSequence getClassName() {
    return element().className;
  }

  public String getViewIdResourceName() {
    return element().id;
  }

  public CharSequence getText() {
    return element().text;
  }

  public CharSequence getContentDescription() {
    return element().description;
  }

  public int getDrawingOrder() {
    return element().drawingOrder;
  }

  /** A dump has no actions, state, error, range or extras. */
  public List<AccessibilityAction> getActionList() {
    return List.of();
  }

  public CharSequence getStateDescription() {
    Build.requireLevel(30);
    return null;
  }

  public CharSequence getError() {
    return null;
  }

  public RangeInfo getRangeInfo() {
    return null;
  }

  public Bundle getExtras() {
    return new Bundle();
  }

  public List<String> getAvailableExtraData() {
    Build.requireLevel(26);
    return List.of();
  }

  public boolean refreshWithExtraData(String key, Bundle arguments) {
    Build.requireLevel(26);
    return false;
  }

  public boolean isVisibleToUser() {
    return element().visible;
  }

  public boolean isCheckable() {
    return element().checkable;
  }

  public boolean isChecked() {
    return element().checked;
  }

  public boolean isClickable() {
    return element().clickable;
  }

  public boolean isLongClickable() {
    return element().longClickable;
  }

  public boolean isEnabled() {
    return element().enabled;
  }

  public boolean isFocusable() {
    return element().focusable;
  }

  public boolean isFocused() {
    return element().focused;
  }

  public boolean isScrollable() {
    return element().scrollable;
  }

  public boolean isSelected() {
    return element().selected;
  }

  public boolean isEditable() {
    return element().editable;
  }

  public boolean isPassword() {
    return element().password;
  }

  /** Only the captures that have a hint attribute can tell. */
  private boolean showsHint() {
    return !element().hint.isEmpty() && element.hint.equals(element.text);
  }

  private Element element() {
    if (element == null) {
      element = unread.dump().app;
    }
    return element;
  }
}
