package tapgate.phone;

import static android.view.WindowManager.LayoutParams.FLAG_LAYOUT_IN_SCREEN;
import static android.view.WindowManager.LayoutParams.FLAG_NOT_FOCUSABLE;

import android.content.Context;
import android.graphics.PixelFormat;
import android.graphics.Rect;
import android.os.Build;
import android.view.ContextThemeWrapper;
import android.view.Gravity;
import android.view.View;
import android.view.ViewGroup;
import android.view.WindowManager;
import android.widget.LinearLayout;
import android.widget.TextView;

/** What the windows that are not an app's have in common. They live on the system UI's thread. */
final class SystemWindow {
  private SystemWindow() {}

  /** Views made with this context say that they belong to the package. */
  static Context context(Context base, String packageName) {
    return new ContextThemeWrapper(base, android.R.style.Theme_Material_NoActionBar) {
      @Override
      public String getPackageName() {
        return packageName;
      }
    };
  }

  static void add(View view, int type, Rect frame) {
    WindowManager.LayoutParams place =
        new WindowManager.LayoutParams(
            frame.width(),
            frame.height(),
            type,
            FLAG_NOT_FOCUSABLE | FLAG_LAYOUT_IN_SCREEN,
            PixelFormat.OPAQUE);
    place.gravity = Gravity.TOP | Gravity.LEFT;
    place.x = frame.left;
    place.y = frame.top;
    if (Build.VERSION.SDK_INT >= 30) {
      place.setFitInsetsTypes(0);
    }
    view.getContext().getSystemService(WindowManager.class).addView(view, place);
  }

  /** Adds a cell to a row whose cells share its width. */
  static TextView addCell(LinearLayout row, String text) {
    TextView cell = new TextView(row.getContext());
    cell.setText(text);
    cell.setGravity(Gravity.CENTER);
    row.addView(cell, new LinearLayout.LayoutParams(0, ViewGroup.LayoutParams.MATCH_PARENT, 1));
    return cell;
  }
}
