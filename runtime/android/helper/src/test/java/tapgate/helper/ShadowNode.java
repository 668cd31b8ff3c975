package tapgate.helper;

import android.os.Build;
import android.os.Bundle;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayList;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.util.ReflectionHelpers;

/**
 * Links a real view's node to its children and its actions. From API 34 Android can do that within
 * one process, and this stays out of the way.
 */
@Implements(AccessibilityNodeInfo.class)
public class ShadowNode {
  // Report view ids and unimportant views, as the system server asks for UiAutomation.
  private static final int FETCH_ALL = 0x18;
  private static final int FETCH_ALL_FROM_34 = 0x180;

  private View view;

  static AccessibilityNodeInfo of(View view) {
    if (view == null) {
      return null;
    }
    Object attachment = ReflectionHelpers.getField(view, "mAttachInfo");
    ReflectionHelpers.setField(
        attachment,
        "mAccessibilityFetchFlags",
        Build.VERSION.SDK_INT >= 34 ? FETCH_ALL_FROM_34 : FETCH_ALL);
    AccessibilityNodeInfo node = view.createAccessibilityNodeInfo();
    if (Build.VERSION.SDK_INT >= 34) {
      node.setQueryFromAppProcessEnabled(view, true);
    } else {
      Shadow.<ShadowNode>extract(node).view = view;
    }
    node.setSealed(true);
    return node;
  }

  @Implementation(maxSdk = 33)
  protected AccessibilityNodeInfo getChild(int index) {
    ArrayList<View> children = new ArrayList<>();
    view.addChildrenForAccessibility(children);
    return of(children.get(index));
  }

  @Implementation(maxSdk = 33)
  protected boolean performAction(int action, Bundle arguments) {
    return view.performAccessibilityAction(action, arguments);
  }
}
