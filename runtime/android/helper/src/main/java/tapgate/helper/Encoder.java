package tapgate.helper;

import android.graphics.Rect;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;

/** A growing buffer of the protocol's types. Its own methods take no lock, unlike its parent's. */
class Encoder extends ByteArrayOutputStream {
  final void putBoolean(boolean value) {
    putByte(value ? 1 : 0);
  }

  final void putByte(int value) {
    makeRoom(1);
    buf[count++] = (byte) value;
  }

  final void putShort(int value) {
    putByte(value >> 8);
    putByte(value);
  }

  final void putInt(int value) {
    setInt(reserveInt(), value);
  }

  final void putLong(long value) {
    putInt((int) (value >> 32));
    putInt((int) value);
  }

  final void putFloat(float value) {
    putInt(Float.floatToIntBits(value));
  }

  final void putRect(Rect rect) {
    putInt(rect.left);
    putInt(rect.top);
    putInt(rect.right);
    putInt(rect.bottom);
  }

  final void putString(CharSequence text) {
    byte[] bytes = (text == null ? "" : text.toString()).getBytes(StandardCharsets.UTF_8);
    putInt(bytes.length);
    write(bytes, 0, bytes.length);
  }

  final void putStrings(Collection<String> texts) {
    putInt(texts.size());
    for (String text : texts) {
      putString(text);
    }
  }

  final void putAll(Encoder other) {
    write(other.buf, 0, other.count);
  }

  /** Leaves room for a number that is known only later, and returns its place. */
  final int reserveInt() {
    makeRoom(Integer.BYTES);
    count += Integer.BYTES;
    return count - Integer.BYTES;
  }

  final void setInt(int place, int value) {
    buf[place] = (byte) (value >> 24);
    buf[place + 1] = (byte) (value >> 16);
    buf[place + 2] = (byte) (value >> 8);
    buf[place + 3] = (byte) value;
  }

  /** Fills a reserved place with the number of bytes that follow it. */
  final void setLength(int place) {
    setInt(place, count - place - Integer.BYTES);
  }

  private void makeRoom(int bytes) {
    if (count + bytes > buf.length) {
      buf = Arrays.copyOf(buf, 2 * (count + bytes));
    }
  }
}
