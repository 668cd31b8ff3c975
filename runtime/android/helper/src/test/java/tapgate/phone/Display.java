package tapgate.phone;

import android.content.Context;
import android.graphics.Rect;
import android.util.DisplayMetrics;

/** Where the system's own windows go. */
public record Display(int width, int height, float density) {
  private static final int STATUS_BAR_DP = 24;
  private static final int NAVIGATION_BAR_DP = 48;
  private static final int KEYBOARD_DP = 260;

  Display(Context context) {
    this(context.getResources().getDisplayMetrics());
  }

  private Display(DisplayMetrics metrics) {
    this(metrics.widthPixels, metrics.heightPixels, metrics.density);
  }

  public Rect bounds() {
    return new Rect(0, 0, width, height);
  }

  public Rect statusBar() {
    return new Rect(0, 0, width, pixels(STATUS_BAR_DP));
  }

  public Rect navigationBar() {
    return new Rect(0, height - pixels(NAVIGATION_BAR_DP), width, height);
  }

  public Rect keyboard() {
    int bottom = navigationBar().top;
    return new Rect(0, bottom - pixels(KEYBOARD_DP), width, bottom);
  }

  Rect betweenBars() {
    return new Rect(0, statusBar().bottom, width, navigationBar().top);
  }

  private int pixels(int dp) {
    return Math.round(dp * density);
  }
}
