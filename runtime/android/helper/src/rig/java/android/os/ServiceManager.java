package android.os;

import android.view.IWindowManager;
import tapgate.rig.InputService;

public final class ServiceManager {
  private ServiceManager() {}

  public static IBinder getService(String name) {
    return switch (name) {
      case "input" -> new InputService();
      case "power", "window" -> new AlwaysOn();
      default -> null;
    };
  }

  /** The rig's phones neither sleep nor lock. */
  private static final class AlwaysOn implements IBinder, IPowerManager, IWindowManager {
    @Override
    public boolean isInteractive() {
      return true;
    }

    @Override
    public boolean isKeyguardLocked() {
      return false;
    }
  }
}
