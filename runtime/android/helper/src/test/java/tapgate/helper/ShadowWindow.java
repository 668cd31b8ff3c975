package tapgate.helper;

import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadow.api.Shadow;

/** A window as the system server would list it. */
@Implements(AccessibilityWindowInfo.class)
public class ShadowWindow {
  private final Rect bounds = new Rect();
  private View root;

  static AccessibilityWindowInfo of(View root, int type, int layer, String title, Rect bounds) {
    AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
    window.setType(type);
    window.setLayer(layer);
    window.setTitle(title);
    ShadowWindow shadow = Shadow.extract(window);
    shadow.root = root;
    shadow.bounds.set(bounds);
    return window;
  }

  @Implementation
  protected AccessibilityNodeInfo getRoot() {
    return ShadowNode.of(root);
  }

  @Implementation
  protected void getBoundsInScreen(Rect out) {
    out.set(bounds);
  }
}
