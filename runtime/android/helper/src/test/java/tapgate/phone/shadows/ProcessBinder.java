package tapgate.phone.shadows;

import android.os.Binder;
import android.os.DeadObjectException;
import android.os.IBinder;
import android.os.IInterface;
import android.os.Parcel;
import android.os.RemoteException;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowBinder;
import org.robolectric.util.ReflectionHelpers;
import tapgate.phone.HelperProcess;

/** Binders as if between processes: accessibility calls are parcelled, and a helper's can die. */
@Implements(Binder.class)
public class ProcessBinder extends ShadowBinder {
  private final HelperProcess home = HelperProcess.current();

  @RealObject private Binder binder;

  public ProcessBinder() {}

  /** Null makes the caller use the generated proxy. */
  @Implementation
  protected IInterface queryLocalInterface(String descriptor) {
    IInterface owner = ReflectionHelpers.getField(binder, "mOwner");
    boolean remote = owner == binder && descriptor.contains(".IAccessibility");
    return !remote && descriptor.equals(binder.getInterfaceDescriptor()) ? owner : null;
  }

  @Implementation
  @Override
  protected boolean transact(int code, Parcel data, Parcel reply, int flags)
      throws RemoteException {
    HelperProcess.endThreadIfDead();
    if (home != null && home.isDead()) {
      throw new DeadObjectException();
    }
    HelperProcess caller = HelperProcess.current();
    HelperProcess.enter(home);
    try {
      return super.transact(code, data, reply, flags);
    } finally {
      HelperProcess.enter(caller);
    }
  }

  @Implementation
  @Override
  protected synchronized void linkToDeath(IBinder.DeathRecipient recipient, int flags) {
    super.linkToDeath(recipient, flags);
    if (home != null) {
      home.onDeath(() -> tellOfDeath(recipient));
    }
  }

  @Implementation
  @Override
  protected synchronized boolean unlinkToDeath(IBinder.DeathRecipient recipient, int flags) {
    return super.unlinkToDeath(recipient, flags);
  }

  private void tellOfDeath(IBinder.DeathRecipient recipient) {
    if (unlinkToDeath(recipient, 0)) {
      recipient.binderDied();
    }
  }
}
