package android.os;

import java.util.concurrent.locks.LockSupport;

public final class Looper {
  private static final ThreadLocal<Looper> OWN = new ThreadLocal<>();
  private static volatile Looper main;

  public static void prepareMainLooper() {
    prepare();
    main = myLooper();
  }

  public static void prepare() {
    OWN.set(new Looper());
  }

  public static Looper myLooper() {
    return OWN.get();
  }

  public static Looper getMainLooper() {
    return main;
  }

  /** No stand-in posts a message, so all that is left of it is that it does not return. */
  public static void loop() {
    while (true) {
      LockSupport.park();
    }
  }
}
