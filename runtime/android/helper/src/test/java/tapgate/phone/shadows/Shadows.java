package tapgate.phone.shadows;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Which of Android's classes are changed: Robolectric's shadows, less some, plus these. */
public final class Shadows {
  /** Robolectric fakes or spies on these, and Android's own code runs well without that. */
  private static final Set<String> UNSHADOWED =
      Set.of(
          "android.animation.ValueAnimator",
          "android.app.AlertDialog",
          "android.app.DatePickerDialog",
          "android.app.Dialog",
          "android.app.ProgressDialog",
          "android.app.TimePickerDialog",
          "android.view.Choreographer",
          "android.view.GestureDetector",
          "android.view.ScaleGestureDetector",
          "android.view.View",
          "android.view.ViewConfiguration",
          "android.view.ViewGroup",
          "android.view.WindowManagerGlobal",
          "android.view.WindowManagerImpl");

  private Shadows() {}

  public static boolean runsUnshadowed(String name) {
    return UNSHADOWED.contains(name)
        || name.startsWith("android.widget.")
        || name.startsWith("android.view.accessibility.");
  }

  public static Class<?>[] at(int level) {
    List<Class<?>> shadows =
        new ArrayList<>(
            List.of(
                FinishingActivity.class,
                KeyboardRequests.class,
                ProcessBinder.class,
                RealTime.Clock.class,
                RealTime.Queue.class,
                RealTime.Vsync.class,
                RecordingSurface.class,
                Screenshots.class,
                SoftwareViewRoot.class,
                SoftwareViewRoot.Connections.class));
    if (level < 26) {
      shadows.addAll(List.of(EvenText.Lines.class, EvenText.Measures.class, EvenText.Runs.class));
      shadows.add(AreaRegion.class);
    } else {
      shadows.add(ParcelledRegion.class);
    }
    return shadows.toArray(new Class<?>[0]);
  }
}
