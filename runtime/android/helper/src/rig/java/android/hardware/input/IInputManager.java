package android.hardware.input;

import android.os.IBinder;
import android.os.RemoteException;
import android.view.InputEvent;

public interface IInputManager {
  boolean injectInputEvent(InputEvent event, int mode) throws RemoteException;

  interface Stub {
    static IInputManager asInterface(IBinder binder) {
      return (IInputManager) binder;
    }
  }
}
