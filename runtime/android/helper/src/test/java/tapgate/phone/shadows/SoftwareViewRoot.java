package tapgate.phone.shadows;

import android.view.ViewRootImpl;
import android.view.WindowManager;
import org.robolectric.annotation.Filter;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import tapgate.phone.Phone;

/** There is no GPU, no compositor and no speaker. */
@Implements(value = ViewRootImpl.class, isInAndroidSdk = false)
public class SoftwareViewRoot {
  public SoftwareViewRoot() {}

  @Implementation
  protected void enableHardwareAcceleration(WindowManager.LayoutParams attributes) {}

  @Implementation(minSdk = 33)
  protected void updateBlastSurfaceIfNeeded() {}

  @Implementation
  protected void playSoundEffect(int effect) {}

  /** A window can be listed once it has connected to the accessibility server. */
  @Implements(
      className = "android.view.ViewRootImpl$AccessibilityInteractionConnectionManager",
      isInAndroidSdk = false)
  public static class Connections {
    public Connections() {}

    @Filter(order = Filter.Order.AFTER)
    protected void ensureConnection() {
      Phone.booted().windows.announce();
    }
  }
}
