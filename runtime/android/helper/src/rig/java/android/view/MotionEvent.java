package android.view;

public final class MotionEvent implements InputEvent {
  public static final int ACTION_DOWN = 0;
  public static final int ACTION_UP = 1;
  public static final int ACTION_CANCEL = 3;
  public static final int ACTION_POINTER_DOWN = 5;
  public static final int ACTION_POINTER_UP = 6;
  public static final int ACTION_MASK = 0xff;
  public static final int ACTION_POINTER_INDEX_SHIFT = 8;
  public static final int TOOL_TYPE_FINGER = 1;

  private final long eventTime;
  private final int action;
  private final PointerCoords[] places;

  public static final class PointerProperties {
    public int id;
    public int toolType;
  }

  public static final class PointerCoords {
    public float x;
    public float y;
    public float pressure;
    public float size;
  }

  private MotionEvent(long eventTime, int action, PointerCoords[] places) {
    this.eventTime = eventTime;
    this.action = action;
    this.places = places;
  }

  public static MotionEvent obtain(
      long downTime,
      long eventTime,
      int action,
      int pointerCount,
      PointerProperties[] properties,
      PointerCoords[] places,
      int metaState,
      int buttonState,
      float precisionX,
      float precisionY,
      int deviceId,
      int edgeFlags,
      int source,
      int flags) {
    return new MotionEvent(eventTime, action, places);
  }

  public long getEventTime() {
    return eventTime;
  }

  public int getActionMasked() {
    return action & ACTION_MASK;
  }

  public int getPointerCount() {
    return places.length;
  }

  public float getX(int pointer) {
    return places[pointer].x;
  }

  public float getY(int pointer) {
    return places[pointer].y;
  }

  public void recycle() {
    // The JVM has no pool to return it to.
  }
}
