package tapgate.phone;

import static android.view.WindowManager.LayoutParams.FLAG_DIM_BEHIND;

import android.graphics.Bitmap;
import android.graphics.Canvas;
import android.graphics.Color;
import android.graphics.Picture;
import android.graphics.Rect;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowView;
import tapgate.phone.shadows.RecordingSurface;

/** Stacks what each window last drew. It asks nothing of the app, which may be frozen. */
final class Compositor {
  private Compositor() {}

  static Bitmap compose(Windows windows) {
    if (!ShadowView.useRealGraphics()) {
      return null;
    }
    Bitmap screen =
        Bitmap.createBitmap(
            windows.display.width(), windows.display.height(), Bitmap.Config.ARGB_8888);
    Canvas canvas = new Canvas(screen);
    canvas.drawColor(Color.BLACK);
    for (WindowState window : windows.shown().reversed()) {
      if (window.has(FLAG_DIM_BEHIND)) {
        canvas.drawColor(Color.argb(Math.round(255 * window.attributes.dimAmount), 0, 0, 0));
      }
      Picture drawn = Shadow.<RecordingSurface>extract(window.root.mSurface).posted();
      if (drawn != null) {
        draw(window, drawn, canvas);
      }
    }
    screen.setHasAlpha(false);
    return screen;
  }

  private static void draw(WindowState window, Picture drawn, Canvas canvas) {
    Rect frame = window.frame();
    // A surface is larger than its window by the room that a shadow needs.
    Rect margins = window.attributes.surfaceInsets;
    // In a layer, since a window starts by clearing its surface.
    canvas.saveLayer(frame.left, frame.top, frame.right, frame.bottom, null);
    canvas.translate(frame.left - margins.left, frame.top - margins.top);
    drawn.draw(canvas);
    canvas.restore();
  }
}
