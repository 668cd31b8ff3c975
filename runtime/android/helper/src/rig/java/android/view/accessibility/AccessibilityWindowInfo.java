package android.view.accessibility;

import android.graphics.Rect;
import tapgate.rig.Element;

public record AccessibilityWindowInfo(int getType, int getLayer, Element root) {
  public static final int TYPE_APPLICATION = 1;
  public static final int TYPE_INPUT_METHOD = 2;
  public static final int TYPE_SYSTEM = 3;

  public int getId() {
    return -getLayer;
  }

  public boolean isActive() {
    return getType == TYPE_APPLICATION;
  }

  public CharSequence getTitle() {
    return null;
  }

  public void getBoundsInScreen(Rect bounds) {
    bounds.set(root.bounds);
  }

  public AccessibilityNodeInfo getRoot() {
    return new AccessibilityNodeInfo(root);
  }
}
