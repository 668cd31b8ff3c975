package android.os;

public interface IPowerManager {
  boolean isInteractive();

  interface Stub {
    static IPowerManager asInterface(IBinder binder) {
      return (IPowerManager) binder;
    }
  }
}
