package tapgate.helper;

import android.graphics.Rect;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** One frame from the host. Reading past its end throws. */
final class Request {
  static final int LARGEST_FRAME = 16 << 20;
  private static final int HEADER_BYTES = 5;

  final int id;
  final int operation;
  private final ByteBuffer body;

  private Request(byte[] frame) {
    body = ByteBuffer.wrap(frame);
    id = readInt();
    operation = readByte();
  }

  static Request read(DataInputStream stream) throws IOException {
    int length = stream.readInt();
    if (length < HEADER_BYTES || length > LARGEST_FRAME) {
      throw new IOException("a request cannot be " + length + " bytes long");
    }
    byte[] frame = new byte[length];
    stream.readFully(frame);
    return new Request(frame);
  }

  boolean readBoolean() {
    return readByte() != 0;
  }

  int readByte() {
    return body.get() & 0xff;
  }

  int readInt() {
    return body.getInt();
  }

  long readUnsignedInt() {
    return readInt() & 0xffffffffL;
  }

  float readFloat() {
    return body.getFloat();
  }

  long readLong() {
    return body.getLong();
  }

  /** The length of a list or string, checked before anything that large is allocated. */
  int readCount() {
    long count = readUnsignedInt();
    if (count > body.remaining()) {
      throw new IllegalArgumentException("a count of " + count + " runs past the request's end");
    }
    return (int) count;
  }

  String readString() {
    byte[] bytes = new byte[readCount()];
    body.get(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  Rect readRect() {
    return new Rect(readInt(), readInt(), readInt(), readInt());
  }
}
