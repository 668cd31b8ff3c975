package android.view;

public interface InputDevice {
  int SOURCE_KEYBOARD = 0x101;
  int SOURCE_TOUCHSCREEN = 0x1002;
}
