package tapgate.phone.shadows;

import android.graphics.Canvas;
import android.graphics.Picture;
import android.graphics.Rect;
import android.view.Surface;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowView;

/** Records each frame's drawing, which is cheap, and leaves the pixels until a picture is taken. */
@Implements(Surface.class)
public class RecordingSurface {
  /** Larger than any window. */
  private static final int SIDE = 4096;

  private Picture recording;
  private volatile Picture posted;

  public RecordingSurface() {}

  /** Null before the first frame. */
  public Picture posted() {
    return posted;
  }

  @Implementation
  protected boolean isValid() {
    return true;
  }

  @Implementation
  protected void checkNotReleasedLocked() {}

  @Implementation
  protected Canvas lockCanvas(Rect dirty) {
    if (!ShadowView.useRealGraphics()) {
      return new Canvas();
    }
    recording = new Picture();
    return recording.beginRecording(SIDE, SIDE);
  }

  @Implementation
  protected void unlockCanvasAndPost(Canvas canvas) {
    if (recording != null) {
      recording.endRecording();
      posted = recording;
    }
  }
}
