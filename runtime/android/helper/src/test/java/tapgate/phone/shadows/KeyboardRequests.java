package tapgate.phone.shadows;

import android.os.IBinder;
import android.os.ResultReceiver;
import android.view.View;
import android.view.inputmethod.InputMethodManager;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowInputMethodManager;
import tapgate.phone.Phone;

/** Takes an app's requests for the keyboard to the phone's. */
@Implements(InputMethodManager.class)
public class KeyboardRequests extends ShadowInputMethodManager {
  public KeyboardRequests() {}

  @Implementation
  @Override
  protected boolean showSoftInput(View view, int flags, ResultReceiver receiver) {
    return Phone.booted().keyboard.showFor(view);
  }

  @Implementation
  @Override
  protected boolean hideSoftInputFromWindow(IBinder window, int flags, ResultReceiver receiver) {
    Phone.booted().keyboard.hide();
    return true;
  }

  @Implementation(minSdk = 35)
  protected boolean hideSoftInputFromView(View view, int flags) {
    return hideSoftInputFromWindow(view.getWindowToken(), flags, null);
  }

  @Implementation
  @Override
  protected boolean isActive(View view) {
    return view.isFocused() && view.hasWindowFocus();
  }
}
