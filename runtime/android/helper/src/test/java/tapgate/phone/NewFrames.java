package tapgate.phone;

import android.app.WindowConfiguration;
import android.graphics.Rect;
import android.os.Build;
import android.util.MergedConfiguration;
import android.view.InsetsSource;
import android.view.InsetsState;
import android.view.SurfaceControl;
import android.view.WindowInsets.Type;
import android.view.WindowLayout;
import android.window.ClientWindowFrames;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.util.ReflectionHelpers;

/** From API 34, where Android's own {@link WindowLayout} can place the windows. */
final class NewFrames implements Frames {
  private static final String RESULT = "android.view.WindowRelayoutResult";

  private final Display display;

  NewFrames(Display display) {
    this.display = display;
  }

  @Override
  public WindowState.Placement place(WindowState window, boolean keyboard) {
    boolean covered = keyboard && window.rank() < 2;
    ClientWindowFrames frames = new ClientWindowFrames();
    frames.attachedFrame = attachedFrame(window);
    InsetsState insets = insets(covered);
    Rect clearOfCutouts = new Rect();
    insets.getDisplayCutoutSafe(clearOfCutouts);
    new WindowLayout()
        .computeFrames(
            window.attributes,
            insets,
            clearOfCutouts,
            display.bounds(),
            WindowConfiguration.WINDOWING_MODE_FULLSCREEN,
            window.requestedWidth,
            window.requestedHeight,
            Type.defaultVisible(),
            /* compatScale= */ 1,
            frames);
    return new WindowState.Placement(frames.frame, frames.displayFrame, covered);
  }

  @Override
  public void answerAdd(WindowState window, Calls.Arguments out) {
    if (Build.VERSION.SDK_INT >= 37) {
      fillResult(window, result(out));
      return;
    }
    out.first(InsetsState.class).set(insets(window.placement.keyboard()), true);
    // An invalid rectangle says that there is no parent.
    out.first(Rect.class)
        .set(window.parent == null ? new Rect(0, 0, -1, -1) : window.parent.frame());
    out.first(float[].class)[0] = 1;
  }

  @Override
  public void answerRelayout(WindowState window, Calls.Arguments out) {
    SurfaceControl surface = out.first(SurfaceControl.class);
    if (surface != null && !surface.isValid()) {
      Calls.call(Shadow.extract(surface), "initializeNativeObject");
    }
    if (Build.VERSION.SDK_INT >= 37) {
      fillResult(window, result(out));
    } else {
      fill(window, out.first(ClientWindowFrames.class), out.first(InsetsState.class));
    }
  }

  @Override
  public void sendResized(WindowState window) {
    MergedConfiguration unchanged =
        new MergedConfiguration(
            ReflectionHelpers.<MergedConfiguration>getField(
                window.root, "mLastReportedMergedConfiguration"));
    if (Build.VERSION.SDK_INT >= 37) {
      Object result = ReflectionHelpers.newInstance(Calls.load(RESULT));
      fillResult(window, result);
      ReflectionHelpers.<MergedConfiguration>getField(result, "mergedConfiguration")
          .setTo(unchanged);
      Calls.call(window.client, "resized", result, false, true, 0, false, false);
    } else {
      ClientWindowFrames frames = new ClientWindowFrames();
      InsetsState insets = new InsetsState();
      fill(window, frames, insets);
      Calls.call(
          window.client, "resized", frames, false, unchanged, insets, true, false, 0, 0, false);
    }
  }

  private static Object result(Calls.Arguments out) {
    return out.all(Object.class).stream()
        .filter(each -> each.getClass().getName().equals(RESULT))
        .findFirst()
        .orElseThrow();
  }

  private void fillResult(WindowState window, Object result) {
    fill(
        window,
        ReflectionHelpers.getField(result, "frames"),
        ReflectionHelpers.getField(result, "insetsState"));
  }

  private void fill(WindowState window, ClientWindowFrames frames, InsetsState insets) {
    WindowState.Placement placement = window.placement;
    frames.frame.set(placement.frame());
    frames.displayFrame.set(placement.displayFrame());
    frames.attachedFrame = attachedFrame(window);
    frames.compatScale = 1;
    insets.set(insets(placement.keyboard()), true);
  }

  private static Rect attachedFrame(WindowState window) {
    return window.parent == null ? null : window.parent.frame();
  }

  private InsetsState insets(boolean keyboard) {
    InsetsState state = new InsetsState();
    state.setDisplayFrame(display.bounds());
    state.addSource(bar(Type.statusBars(), display.statusBar()));
    state.addSource(bar(Type.navigationBars(), display.navigationBar()));
    Rect covered = display.keyboard();
    covered.bottom = display.height();
    state.addSource(
        new InsetsSource(InsetsSource.ID_IME, Type.ime()).setFrame(covered).setVisible(keyboard));
    return state;
  }

  private InsetsSource bar(int type, Rect frame) {
    return new InsetsSource(InsetsSource.createId(this, 0, type), type)
        .setFrame(frame)
        .setVisible(true);
  }
}
