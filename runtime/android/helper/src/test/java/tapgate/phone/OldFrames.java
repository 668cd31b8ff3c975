package tapgate.phone;

import static android.view.WindowManager.LayoutParams.FLAG_LAYOUT_IN_SCREEN;
import static android.view.WindowManager.LayoutParams.FLAG_LAYOUT_NO_LIMITS;
import static android.view.WindowManager.LayoutParams.MATCH_PARENT;
import static android.view.WindowManager.LayoutParams.SOFT_INPUT_ADJUST_NOTHING;
import static android.view.WindowManager.LayoutParams.SOFT_INPUT_ADJUST_RESIZE;
import static android.view.WindowManager.LayoutParams.SOFT_INPUT_MASK_ADJUST;

import android.graphics.Rect;
import android.os.Build;
import android.view.DisplayCutout;
import android.view.Gravity;
import android.view.WindowManager.LayoutParams;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.robolectric.util.ReflectionHelpers;

/** API 24 and 29, whose rules for placing windows are deep in the system server. */
final class OldFrames implements Frames {
  private static final Rect NO_LIMITS = new Rect(-10_000, -10_000, 10_000, 10_000);

  private final Display display;

  OldFrames(Display display) {
    this.display = display;
  }

  @Override
  public WindowState.Placement place(WindowState window, boolean keyboard) {
    boolean covered = keyboard && window.rank() < 2;
    boolean inScreen = window.has(FLAG_LAYOUT_IN_SCREEN);
    Rect limits = inScreen ? display.bounds() : content(window, covered);
    Rect container = window.parent == null || inScreen ? limits : window.parent.frame();
    LayoutParams wish = window.attributes;
    int width = side(wish.width, window.requestedWidth, container.width());
    int height = side(wish.height, window.requestedHeight, container.height());
    if (window.parent == null) {
      width = Math.min(width, container.width());
      height = Math.min(height, container.height());
    }
    Rect frame = new Rect();
    Gravity.apply(
        wish.gravity,
        width,
        height,
        container,
        (int) (wish.x + wish.horizontalMargin * container.width()),
        (int) (wish.y + wish.verticalMargin * container.height()),
        frame);
    Gravity.applyDisplay(
        wish.gravity, window.has(FLAG_LAYOUT_NO_LIMITS) ? NO_LIMITS : limits, frame);
    return new WindowState.Placement(frame, limits, covered);
  }

  @Override
  public void answerAdd(WindowState window, Calls.Arguments out) {
    List<Rect> rects = new ArrayList<>(out.all(Rect.class));
    if (Build.VERSION.SDK_INT >= 29) {
      rects.removeFirst().set(window.placement.displayFrame());
    }
    rects.get(0).set(insets(window, content(window, window.placement.keyboard())));
    rects.get(1).set(insets(window, display.betweenBars()));
  }

  @Override
  public void answerRelayout(WindowState window, Calls.Arguments out) {
    List<Rect> rects = rects(window);
    for (int index = 0; index < rects.size(); index++) {
      out.all(Rect.class).get(index).set(rects.get(index));
    }
  }

  @Override
  public void sendResized(WindowState window) {
    List<Object> arguments = new ArrayList<>(rects(window));
    Object unchanged =
        Build.VERSION.SDK_INT >= 29
            ? ReflectionHelpers.getField(window.root, "mLastReportedMergedConfiguration")
            : null;
    Collections.addAll(arguments, false, unchanged, window.frame(), true, false);
    if (Build.VERSION.SDK_INT >= 29) {
      Collections.addAll(arguments, 0, new DisplayCutout.ParcelableWrapper());
    }
    Calls.call(window.client, "resized", arguments.toArray());
  }

  private static int side(int wish, int measured, int available) {
    return wish == MATCH_PARENT || measured < 0 ? available : measured;
  }

  /** The frame, then the overscan, content, visible and stable insets, then the outsets. */
  private List<Rect> rects(WindowState window) {
    boolean keyboard = window.placement.keyboard();
    return List.of(
        window.frame(),
        new Rect(),
        insets(window, content(window, keyboard)),
        insets(window, free(keyboard && adjustment(window) != SOFT_INPUT_ADJUST_NOTHING)),
        insets(window, display.betweenBars()),
        new Rect());
  }

  @SuppressWarnings("deprecation") // From API 30.
  private Rect content(WindowState window, boolean keyboard) {
    return free(keyboard && adjustment(window) == SOFT_INPUT_ADJUST_RESIZE);
  }

  private Rect free(boolean ofKeyboard) {
    Rect free = display.betweenBars();
    if (ofKeyboard) {
      free.bottom = display.keyboard().top;
    }
    return free;
  }

  private static int adjustment(WindowState window) {
    return window.attributes.softInputMode & SOFT_INPUT_MASK_ADJUST;
  }

  /** How far each side of the window reaches out of the area. */
  private static Rect insets(WindowState window, Rect area) {
    Rect frame = window.frame();
    return new Rect(
        Math.max(0, area.left - frame.left),
        Math.max(0, area.top - frame.top),
        Math.max(0, frame.right - area.right),
        Math.max(0, frame.bottom - area.bottom));
  }
}
