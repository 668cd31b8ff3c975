package tapgate.phone.shadows;

import android.app.UiAutomation;
import android.graphics.Bitmap;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import tapgate.phone.Phone;

/** The one call of UiAutomation that is not Android's: its own needs the compositor. */
@Implements(UiAutomation.class)
public class Screenshots {
  public Screenshots() {}

  @Implementation
  protected Bitmap takeScreenshot() {
    return Phone.booted().screenshot();
  }
}
