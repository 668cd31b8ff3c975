package tapgate.phone.shadows;

import android.graphics.Rect;
import android.graphics.Region;
import android.os.Parcel;
import java.awt.geom.Area;
import java.awt.geom.Path2D;
import java.awt.geom.PathIterator;
import org.robolectric.annotation.Filter;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowRegion;
import org.robolectric.util.ReflectionHelpers;

/** {@link ParcelledRegion} for API 24, where Robolectric keeps a region in Java. */
@Implements(Region.class)
public class AreaRegion extends ShadowRegion {
  private static final int END = -1;

  /** From the reading of a parcel to the constructor that follows it. */
  private static final ThreadLocal<Area> READ = new ThreadLocal<>();

  public AreaRegion() {}

  @Implementation
  protected void writeToParcel(Parcel parcel, int flags) {
    float[] point = new float[6];
    Area area = ReflectionHelpers.getField(this, "area");
    for (PathIterator outline = area.getPathIterator(null); !outline.isDone(); outline.next()) {
      parcel.writeInt(outline.currentSegment(point));
      parcel.writeFloat(point[0]);
      parcel.writeFloat(point[1]);
    }
    parcel.writeInt(END);
  }

  @Implementation
  protected static long nativeCreateFromParcel(Parcel parcel) {
    Path2D outline = new Path2D.Float();
    for (int segment = parcel.readInt(); segment != END; segment = parcel.readInt()) {
      float x = parcel.readFloat();
      float y = parcel.readFloat();
      switch (segment) {
        case PathIterator.SEG_MOVETO -> outline.moveTo(x, y);
        case PathIterator.SEG_LINETO -> outline.lineTo(x, y);
        default -> outline.closePath();
      }
    }
    READ.set(new Area(outline));
    return nativeConstructor();
  }

  @Filter(order = Filter.Order.AFTER)
  protected void __constructor__(long handle) {
    ReflectionHelpers.setField(this, "area", READ.get());
    READ.remove();
  }

  @Implementation
  protected boolean op(int left, int top, int right, int bottom, Region.Op operation) {
    return op(new Rect(left, top, right, bottom), operation);
  }

  /** Android looks only at the bounds, so a node under a window in the middle stays visible. */
  @Implementation
  @Override
  protected boolean quickReject(Rect rect) {
    return isEmpty() || rect.isEmpty() || !Rect.intersects(getBounds(), rect);
  }

  @Implementation
  @Override
  protected boolean quickReject(int left, int top, int right, int bottom) {
    return quickReject(new Rect(left, top, right, bottom));
  }
}
