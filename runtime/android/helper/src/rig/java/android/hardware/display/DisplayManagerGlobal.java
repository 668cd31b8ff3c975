package android.hardware.display;

import android.view.DisplayInfo;
import tapgate.rig.Phone;

public final class DisplayManagerGlobal {
  public static DisplayManagerGlobal getInstance() {
    return new DisplayManagerGlobal();
  }

  public DisplayInfo getDisplayInfo(int displayId) {
    Phone.Panel panel = Phone.panel();
    DisplayInfo info = new DisplayInfo();
    info.logicalWidth = panel.width();
    info.logicalHeight = panel.height();
    info.rotation = panel.rotation();
    return info;
  }
}
