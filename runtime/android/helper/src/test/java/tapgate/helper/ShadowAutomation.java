package tapgate.helper;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.List;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowUiAutomation;

/** Answers for the system server, which Robolectric lacks. The nodes come from real views. */
@Implements(UiAutomation.class)
public class ShadowAutomation extends ShadowUiAutomation {
  final List<AccessibilityWindowInfo> windows = new ArrayList<>();
  View activeRoot;

  @Implementation
  protected AccessibilityServiceInfo getServiceInfo() {
    return new AccessibilityServiceInfo();
  }

  @Implementation
  protected void setServiceInfo(AccessibilityServiceInfo info) {
    // There is no connection to configure, and so no cache to clear.
  }

  @Implementation(minSdk = 34)
  protected boolean clearCache() {
    return true;
  }

  @Implementation
  protected List<AccessibilityWindowInfo> getWindows() {
    return windows;
  }

  @Implementation
  protected AccessibilityNodeInfo getRootInActiveWindow() {
    return ShadowNode.of(activeRoot);
  }

  @Implementation
  protected AccessibilityNodeInfo findFocus(int focus) {
    return activeRoot == null ? null : ShadowNode.of(activeRoot.findFocus());
  }
}
