package tapgate.phone.shadows;

import android.graphics.Rect;
import android.graphics.Region;
import android.graphics.RegionIterator;
import android.os.Parcel;
import java.util.ArrayList;
import java.util.List;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowNativeRegion;

/**
 * A region that can be parcelled, as none of Robolectric's can. With each query the server sends
 * the part of the window that no other covers, and the app calls nodes outside it invisible.
 */
@Implements(value = Region.class, callNativeMethodsByDefault = true)
public class ParcelledRegion extends ShadowNativeRegion {
  @RealObject private Region region;

  public ParcelledRegion() {}

  @Implementation
  protected void writeToParcel(Parcel parcel, int flags) {
    List<Rect> parts = new ArrayList<>();
    RegionIterator iterator = new RegionIterator(region);
    for (Rect part = new Rect(); iterator.next(part); part = new Rect()) {
      parts.add(part);
    }
    parcel.writeTypedList(parts);
  }

  @Implementation
  protected static long nativeCreateFromParcel(Parcel parcel) {
    Region whole = new Region();
    parcel.createTypedArrayList(Rect.CREATOR).forEach(whole::union);
    // The caller takes over the native region, so this object must not free it.
    long taken = whole.mNativeRegion;
    whole.mNativeRegion = 0;
    return taken;
  }
}
