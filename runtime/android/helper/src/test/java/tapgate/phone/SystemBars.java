package tapgate.phone;

import android.content.Context;
import android.graphics.Color;
import android.view.KeyEvent;
import android.view.View;
import android.view.WindowManager.LayoutParams;
import android.widget.ImageView;
import android.widget.LinearLayout;

/** The status bar and the navigation bar. */
final class SystemBars {
  static final String PACKAGE = "com.android.systemui";

  private SystemBars() {}

  static void show(Context base, Display display, InputDispatcher input) {
    Context context = SystemWindow.context(base, PACKAGE);
    LinearLayout status = bar(context);
    SystemWindow.addCell(status, "12:00");
    addIcon(status, "Battery 100 percent.", android.R.drawable.ic_lock_idle_charging);
    SystemWindow.add(status, LayoutParams.TYPE_STATUS_BAR, display.statusBar());

    LinearLayout navigation = bar(context);
    addIcon(navigation, "Back", android.R.drawable.ic_media_previous)
        .setOnClickListener(key -> input.press(KeyEvent.KEYCODE_BACK));
    addIcon(navigation, "Home", android.R.drawable.presence_invisible)
        .setOnClickListener(key -> input.press(KeyEvent.KEYCODE_HOME));
    SystemWindow.add(navigation, LayoutParams.TYPE_NAVIGATION_BAR, display.navigationBar());
  }

  private static LinearLayout bar(Context context) {
    LinearLayout bar = new LinearLayout(context);
    bar.setBackgroundColor(Color.BLACK);
    return bar;
  }

  private static View addIcon(LinearLayout bar, String description, int picture) {
    ImageView icon = new ImageView(bar.getContext());
    icon.setImageResource(picture);
    icon.setScaleType(ImageView.ScaleType.CENTER_INSIDE);
    icon.setContentDescription(description);
    bar.addView(icon, new LinearLayout.LayoutParams(0, LayoutParams.MATCH_PARENT, 1));
    return icon;
  }
}
