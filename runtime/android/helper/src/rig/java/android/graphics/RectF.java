package android.graphics;

import android.os.Parcelable;

public final class RectF implements Parcelable {
  public float left;
  public float top;
  public float right;
  public float bottom;
}
