package android.view;

public record KeyEvent(
    long getDownTime,
    long getEventTime,
    int getAction,
    int getKeyCode,
    int getRepeatCount,
    int getMetaState,
    int getDeviceId,
    int getScanCode,
    int getFlags,
    int getSource)
    implements InputEvent {
  public static final int ACTION_DOWN = 0;
  public static final int ACTION_UP = 1;
  public static final int FLAG_CANCELED = 0x20;
  public static final int FLAG_LONG_PRESS = 0x80;
  public static final int KEYCODE_SHIFT_LEFT = 59;
  public static final int META_SHIFT_ON = 0x1;
  public static final int META_SHIFT_LEFT_ON = 0x40;
}
