package android.os;

import java.util.HashMap;
import java.util.Map;

public final class Bundle {
  private final Map<String, Object> values = new HashMap<>();

  public void putCharSequence(String key, CharSequence value) {
    values.put(key, value);
  }

  public void putInt(String key, int value) {
    values.put(key, value);
  }

  public void putFloat(String key, float value) {
    values.put(key, value);
  }

  public void remove(String key) {
    values.remove(key);
  }

  public boolean getBoolean(String key) {
    return Boolean.TRUE.equals(values.get(key));
  }

  public Parcelable[] getParcelableArray(String key) {
    return (Parcelable[]) values.get(key);
  }

  public Object get(String key) {
    return values.get(key);
  }
}
