package tapgate.phone.shadows;

import android.app.Activity;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowActivity;
import tapgate.phone.Phone;

/** Robolectric only notes that an activity has finished. Here it leaves the screen. */
@Implements(Activity.class)
public class FinishingActivity extends ShadowActivity {
  @RealObject private Activity activity;

  public FinishingActivity() {}

  @Implementation
  @Override
  protected void finish() {
    super.finish();
    Phone.booted().activities.finish(activity);
  }
}
