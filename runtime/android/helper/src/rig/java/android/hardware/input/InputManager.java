package android.hardware.input;

public interface InputManager {
  int INJECT_INPUT_EVENT_MODE_WAIT_FOR_RESULT = 1;
  int INJECT_INPUT_EVENT_MODE_WAIT_FOR_FINISH = 2;
}
