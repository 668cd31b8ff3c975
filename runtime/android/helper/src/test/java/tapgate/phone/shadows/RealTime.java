package tapgate.phone.shadows;

import android.os.Build;
import android.os.MessageQueue;
import android.os.SystemClock;
import android.view.DisplayEventReceiver;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.robolectric.annotation.ClassName;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.annotation.RealObject;
import org.robolectric.shadows.ShadowPausedMessageQueue;
import org.robolectric.util.ReflectionHelpers;
import tapgate.phone.Calls;
import tapgate.phone.HelperProcess;

/** Time passes by itself: clocks, loopers and frames follow the host's monotonic clock. */
public final class RealTime {
  private RealTime() {}

  @Implements(SystemClock.class)
  public static class Clock {
    public Clock() {}

    @Implementation
    protected static long uptimeMillis() {
      return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Implementation(minSdk = 31)
    protected static long uptimeNanos() {
      return System.nanoTime();
    }

    @Implementation
    protected static long elapsedRealtime() {
      return uptimeMillis();
    }

    @Implementation
    protected static long elapsedRealtimeNanos() {
      return System.nanoTime();
    }
  }

  @Implements(value = MessageQueue.class, isInAndroidSdk = false)
  public static class Queue extends ShadowPausedMessageQueue {
    private static final Map<Long, Semaphore> WAKE_UPS = new ConcurrentHashMap<>();

    public Queue() {}

    @Implementation
    @Override
    protected void nativePollOnce(long queue, int timeoutMillis) {
      HelperProcess.endThreadIfDead();
      try {
        wakeUps(queue)
            .tryAcquire(timeoutMillis < 0 ? Long.MAX_VALUE : timeoutMillis, TimeUnit.MILLISECONDS);
        wakeUps(queue).drainPermits();
      } catch (InterruptedException ending) {
        HelperProcess.endThreadIfDead();
      }
    }

    @Implementation
    protected static void nativeWake(long queue) {
      wakeUps(queue).release();
    }

    private static Semaphore wakeUps(long queue) {
      return WAKE_UPS.computeIfAbsent(queue, _ -> new Semaphore(0));
    }
  }

  @Implements(value = DisplayEventReceiver.class, isInAndroidSdk = false)
  public static class Vsync {
    private static final long FRAME_NANOS = TimeUnit.SECONDS.toNanos(1) / 60;
    private static final ScheduledExecutorService DISPLAY =
        Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("vsync").daemon().factory());

    @RealObject private DisplayEventReceiver receiver;

    public Vsync() {}

    @Implementation
    protected void scheduleVsync() {
      long wait = FRAME_NANOS - Math.floorMod(System.nanoTime(), FRAME_NANOS);
      DISPLAY.schedule(this::tick, wait, TimeUnit.NANOSECONDS);
    }

    @Implementation(minSdk = 33)
    protected @ClassName("android.view.DisplayEventReceiver$VsyncEventData") Object
        getLatestVsyncEventData() {
      DisplayEventReceiver.VsyncEventData data =
          ReflectionHelpers.callConstructor(DisplayEventReceiver.VsyncEventData.class);
      data.frameInterval = FRAME_NANOS;
      data.frameTimelinesLength = 1;
      return data;
    }

    private void tick() {
      if (Build.VERSION.SDK_INT >= 33) {
        Calls.call(receiver, "onVsync", System.nanoTime(), 0, 0, getLatestVsyncEventData());
      } else {
        Calls.call(receiver, "onVsync", System.nanoTime(), 0, 0);
      }
    }
  }
}
