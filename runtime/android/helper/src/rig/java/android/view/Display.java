package android.view;

public interface Display {
  int DEFAULT_DISPLAY = 0;
}
