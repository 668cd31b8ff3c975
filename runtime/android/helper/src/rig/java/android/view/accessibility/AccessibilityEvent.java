package android.view.accessibility;

import java.util.List;

/** The rig says only that something changed, and shows no toasts. */
public final class AccessibilityEvent {
  public static final int TYPE_WINDOW_STATE_CHANGED = 0x20;
  public static final int TYPE_NOTIFICATION_STATE_CHANGED = 0x40;
  public static final int TYPE_VIEW_HOVER_ENTER = 0x80;
  public static final int TYPE_VIEW_HOVER_EXIT = 0x100;
  public static final int TYPE_TOUCH_EXPLORATION_GESTURE_START = 0x200;
  public static final int TYPE_TOUCH_EXPLORATION_GESTURE_END = 0x400;
  public static final int TYPE_WINDOW_CONTENT_CHANGED = 0x800;
  public static final int TYPE_VIEW_ACCESSIBILITY_FOCUSED = 0x8000;
  public static final int TYPE_VIEW_ACCESSIBILITY_FOCUS_CLEARED = 0x10000;
  public static final int TYPE_GESTURE_DETECTION_START = 0x40000;
  public static final int TYPE_GESTURE_DETECTION_END = 0x80000;
  public static final int TYPE_TOUCH_INTERACTION_START = 0x100000;
  public static final int TYPE_TOUCH_INTERACTION_END = 0x200000;
  public static final int TYPE_WINDOWS_CHANGED = 0x400000;

  public int getEventType() {
    return TYPE_WINDOW_CONTENT_CHANGED;
  }

  public CharSequence getClassName() {
    return "android.widget.FrameLayout";
  }

  public List<CharSequence> getText() {
    return List.of();
  }
}
