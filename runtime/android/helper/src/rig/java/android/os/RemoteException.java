package android.os;

public final class RemoteException extends Exception {
  private static final long serialVersionUID = 1;
}
