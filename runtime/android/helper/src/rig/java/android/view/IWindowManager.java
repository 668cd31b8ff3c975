package android.view;

import android.os.IBinder;

public interface IWindowManager {
  boolean isKeyguardLocked();

  interface Stub {
    static IWindowManager asInterface(IBinder binder) {
      return (IWindowManager) binder;
    }
  }
}
